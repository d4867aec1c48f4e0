#!/usr/bin/env bash
# Captures tox (PyPI: tox).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=python-demo.sh
source "$SCRIPTS/python-demo.sh"

hide_path "$(python3 -c 'import sys; print(sys.prefix)')" /home/dev/.venv
hide_path "$(python3 -c 'import sys; print(sys.base_prefix)')" /usr/local
version "tox $(tox --version | cut -d' ' -f1)"
project shop
shop_package
printf '[tox]\nenv_list = py\nno_package = true\n\n[testenv]\ncommands = python -m unittest -v\n' >tox.ini
{
    printf 'import unittest\n\nfrom shop import cart\n\n\nclass CartTests(unittest.TestCase):\n'
    for i in {1..30}; do printf '    def test_total_%d(self):\n        self.assertEqual(cart.total([%d]), %d)\n\n' "$i" "$i" "$i"; done
} >tests/test_cart.py
capture tox/pass 'tox -v'
capture tox/no-interpreter 'tox -e pypy38 --skip-missing-interpreters false'
printf '    def test_pounds(self):\n        cart.checkout([1], "GBP")\n' >>tests/test_cart.py
capture tox/fail 'tox'
