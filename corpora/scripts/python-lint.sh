#!/usr/bin/env bash
# Captures mypy, ruff, flake8, pylint and black (PyPI, by those names).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

project shop
put shop/__init__.py </dev/null
put shop/cart.py <<'EOF'
"""Carts."""


def total(prices: list[int]) -> int:
    """Adds prices."""
    return sum(prices)
EOF
run_all() {
    local tool
    for tool in mypy 'ruff check' flake8 pylint 'black --check'; do
        version "$("${tool%% *}" --version | sed -n 1p)"
        capture "${tool%% *}/$1" "$tool $2"
    done
}
run_all pass shop
run_all no-such-path shops.py
put shop/orders.py <<'EOF'
import os, sys
from shop.cart import total
def place(prices: list[str], note = None) -> str:
    unused = 1
    if note == None: return total(prices)
    return receipt(prices)
EOF
put shop/stock.py <<'EOF'
import json
def reserve(count: int) -> int:
    try:
        return count + 'spare'
    except:
        return None
EOF
run_all errors shop
version "$(ruff --version)"
capture ruff/concise 'ruff check --output-format concise shop'
capture ruff/format-check 'ruff format --check shop'
