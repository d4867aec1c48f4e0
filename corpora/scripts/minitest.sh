#!/usr/bin/env bash
# Captures Minitest and an uncaught Ruby exception (Debian: ruby-minitest).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "minitest $(ruby -rminitest -e 'print Minitest::VERSION')"
project shop
put lib/cart.rb <<'EOF'
module Cart
  def self.discount(cents, percent) = cents * (100 - percent) / 100
  def self.rate(currency) = { "USD" => 1 }.fetch(currency)
end
EOF
put test/cart_test.rb <<'EOF'
require "minitest/autorun"
require "cart"

class CartTest < Minitest::Test
  50.times { |n| define_method("test_total_#{n}") { assert_equal n, Cart.discount(n, 0) } }
end
EOF
capture minitest/pass 'ruby -Ilib test/cart_test.rb -v --seed 7'
cat >>test/cart_test.rb <<'EOF'

class PriceTest < Minitest::Test
  def test_rounds_half_up = assert_equal(1000, Cart.discount(1999, 50))
  def test_pounds = assert_equal(0.85, Cart.rate("GBP"))
  def test_migration = skip("needs a database")
end
EOF
capture minitest/failures 'ruby -Ilib test/cart_test.rb --seed 7'
capture minitest/failures-verbose 'ruby -Ilib test/cart_test.rb -v --seed 7'
capture minitest/load-error 'ruby test/cart_test.rb'
