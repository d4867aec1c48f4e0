#!/usr/bin/env bash
# Captures Python's warnings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(python3 --version)"
project shop
put report.py <<'EOF'
import warnings


def old_total(prices):
    warnings.warn("old_total() is deprecated, use total()", DeprecationWarning, stacklevel=2)
    return sum(prices)


count = old_total([1, 2])
if count is 3:
    open(__file__).read()
print("total:", count)
EOF
capture python/warnings 'python3 -W always report.py'
