#!/usr/bin/env bash
# Captures RuboCop (Debian: rubocop).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "rubocop $(rubocop --version)"
project shop
printf '# frozen_string_literal: true\n\nputs 1\n' | put lib/shop.rb
capture rubocop/pass 'rubocop --cache false'
printf 'AllCops:\n  NewCops: disable\n' >.rubocop.yml
put lib/cart.rb <<'EOF'
class Cart
  def total( items )
    unused = "USD"
    return items.sum
  end
end
EOF
capture rubocop/offenses 'rubocop --cache false'
printf 'Style/Money:\n  Enabled: true\n' >>.rubocop.yml
capture rubocop/bad-config 'rubocop --cache false'
