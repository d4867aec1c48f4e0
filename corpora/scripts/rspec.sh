#!/usr/bin/env bash
# Captures RSpec (Debian: ruby-rspec).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(rspec --version | head -1)"
project shop
put lib/cart.rb <<'EOF'
module Cart
  def self.discount(cents, percent) = cents * (100 - percent) / 100
  def self.rate(currency) = { "USD" => 1 }.fetch(currency)
end
EOF
put spec/totals_spec.rb <<'EOF'
require "cart"

RSpec.describe Cart do
  60.times { |n| it("leaves #{n} cents alone") { expect(Cart.discount(n, 0)).to eq n } }
  it("migrates old carts") { skip "needs a database" }
end
EOF
capture rspec/pass-documentation 'rspec --format documentation'
capture rspec/pass 'rspec --profile 5 --seed 7'
put spec/cart_spec.rb <<'EOF'
require "cart"

RSpec.describe Cart do
  it "rounds half up" do
    expect(Cart.discount(1999, 50)).to eq 1000
  end

  it "converts to pounds" do
    expect(Cart.rate("GBP")).to eq 0.85
  end
end
EOF
capture rspec/failures 'rspec'
capture rspec/failures-backtrace 'rspec --format documentation --backtrace'
echo 'require "coupons"' >spec/cart_spec.rb
capture rspec/load-error 'rspec'
