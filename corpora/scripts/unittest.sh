#!/usr/bin/env bash
# Captures python -m unittest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=python-demo.sh
source "$SCRIPTS/python-demo.sh"

project shop
version "$(python --version)"
shop_package

names=(adds_item keeps_total handles_error_code rejects_failed_payment)
for module in accounts invoices orders payments; do
    {
        printf 'import unittest\n\nfrom shop import cart\n\n\nclass %sTest(unittest.TestCase):\n' "${module^}"
        for i in {0..23}; do
            printf '    def test_%s_%02d(self):\n        self.assertEqual(cart.total([%d, 1]), %d)\n\n' \
                "${names[i % 4]}" "$i" "$i" $((i + 1))
        done
    } >"tests/test_$module.py"
done
put tests/test_legacy.py <<'EOF'
import unittest

from shop import cart


class LegacyTest(unittest.TestCase):
    def test_empty(self):
        """An empty cart costs nothing."""
        self.assertEqual(cart.total([]), 0)

    @unittest.skip("needs a database")
    def test_migration(self):
        pass

    @unittest.expectedFailure
    def test_negative_price(self):
        self.assertEqual(cart.total([-1]), 0)
EOF
capture unittest/pass 'python -m unittest'
capture unittest/pass-verbose 'python -m unittest -v'

put tests/test_cart.py <<'EOF'
import unittest

from shop import cart


class CartTest(unittest.TestCase):
    def test_summary(self):
        self.assertEqual(cart.summary([100, 250]), {"items": 2, "total": 360, "currency": "EUR"})

    def test_checkout_in_pounds(self):
        self.assertEqual(cart.checkout([100], "GBP"), 85)

    def test_discount(self):
        for cents, percent, expected in [(200, 10, 180), (1999, 50, 1000), (5, 50, 3)]:
            with self.subTest(cents=cents, percent=percent):
                self.assertEqual(cart.discount(cents, percent), expected)

    def test_decimal_price(self):
        """Prices may have a decimal point."""
        self.assertEqual(cart.parse_price("12.50"), 1250)
EOF
capture unittest/failures 'python -m unittest'
capture unittest/failures-verbose 'python -m unittest -v'

echo 'from shop.coupons import apply_coupon' >tests/test_cart.py
capture unittest/import-error 'python -m unittest'
