# shellcheck shell=bash
# The Python package that pytest.sh and unittest.sh test.

shop_package() {
    put shop/__init__.py </dev/null
    put tests/__init__.py </dev/null
    put shop/cart.py <<'EOF'
import logging
import warnings

log = logging.getLogger(__name__)
RATES = {"EUR": 1.0, "USD": 1.1}


class CartError(Exception):
    pass


def total(prices):
    return sum(prices)


def old_total(prices):
    warnings.warn("old_total() is deprecated, use total()", DeprecationWarning, stacklevel=2)
    return total(prices)


def discount(cents, percent):
    return cents * (100 - percent) // 100


def summary(prices):
    return {"items": len(prices), "total": total(prices), "currency": "EUR"}


def rate(currency):
    return RATES[currency]


def convert(cents, currency):
    return round(cents * rate(currency))


def checkout(prices, currency):
    return convert(total(prices), currency)


def parse_price(text):
    try:
        return int(text)
    except ValueError as error:
        raise CartError(f"bad price: {text!r}") from error


def reserve(sku, count):
    print(f"reserving {count} of {sku}")
    log.warning("only 2 of %s in stock", sku)
    return min(count, 2)
EOF
}
