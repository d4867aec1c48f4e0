#!/usr/bin/env bash
# Captures pytest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=python-demo.sh
source "$SCRIPTS/python-demo.sh"

project shop
use_venv pytest
version "$(pytest --version)"
shop_package
printf '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n' >pyproject.toml

# Twenty files, each with COUNT passing tests.
passing_tests() {
    local module
    for module in accounts addresses api baskets catalog coupons currency emails errors exports \
        invoices orders payments refunds reports returns search shipping stock taxes; do
        put "tests/test_$module.py" <<EOF
import pytest

from shop import cart


@pytest.mark.parametrize("cents", range($1))
def test_${module}_total(cents):
    assert cart.total([cents, 1]) == cents + 1
EOF
    done
}

passing_tests 6
put tests/test_legacy.py <<'EOF'
import pytest

from shop import cart


def test_old_total():
    assert cart.old_total([1, 2]) == 3


@pytest.mark.skip(reason="needs a database")
def test_migration():
    pass


@pytest.mark.xfail(reason="negative prices are not checked yet")
def test_negative_price():
    assert cart.total([-1]) == 0
EOF
capture pytest/pass 'pytest'
capture pytest/pass-verbose 'pytest -v'
capture pytest/usage-error 'pytest --fail-fast'

put tests/test_cart.py <<'EOF'
import pytest

from shop import cart


@pytest.fixture
def price_list():
    with open("data/prices.csv") as file:
        return file.read()


def test_summary():
    assert cart.summary([100, 250]) == {"items": 2, "total": 360, "currency": "USD"}


def test_checkout_in_pounds():
    assert cart.checkout([100], "GBP") == 85


@pytest.mark.parametrize("cents, percent, expected", [(200, 10, 180), (1999, 50, 1000), (5, 50, 3)])
def test_discount(cents, percent, expected):
    assert cart.discount(cents, percent) == expected


def test_price_list(price_list):
    assert "bolts" in price_list


def test_reserve():
    assert cart.reserve("bolt-m6", 5) == 5
EOF
capture pytest/failures 'pytest'
capture pytest/quiet-failures 'pytest -q'
capture pytest/failures-short 'pytest --tb=short -rA'

put tests/test_cart.py <<'EOF'
from shop.cart import apply_coupon


def test_coupon():
    assert apply_coupon(100, "TEN") == 90
EOF
capture pytest/collection-error 'pytest'

rm tests/test_cart.py tests/test_legacy.py
put tests/test_pricing.py <<'EOF'
from shop import cart


def test_discount_rounds_half_up():
    assert cart.discount(1999, 50) == 1000
EOF
capture pytest/colour 'pytest --color=yes'
passing_tests 100
capture pytest/one-of-many 'pytest -v'
