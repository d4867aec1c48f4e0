#!/usr/bin/env bash
# Captures SymPy's own runner (PyPI: sympy 1.12), which bin/test calls.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_path "$(python3 -c 'import sys; print(sys.base_prefix)')" /usr/local
project algebra
use_venv --no-compile sympy==1.12
version 'SymPy 1.12'
put bin/test <<'EOF'
#!/usr/bin/env python
import sys

import sympy

paths = [arg for arg in sys.argv[1:] if not arg.startswith("-")]
sys.exit(not sympy.test(*paths, verbose="--verbose" in sys.argv, colors=False, subprocess=False))
EOF
chmod +x bin/test
tests=$(echo .venv/lib/python*/site-packages/sympy/core/tests)
{
    printf 'from sympy import Rational, Symbol, sqrt\n\n'
    for i in {1..60}; do printf 'def test_square_%d():\n    assert sqrt(%d)**2 == %d\n\n' "$i" "$i" "$i"; done
} >"$tests/test_demo.py"
capture sympy/pass 'bin/test --verbose test_demo'
cat >>"$tests/test_demo.py" <<'EOF'
def test_root_of_square():
    x = Symbol("x")
    assert sqrt(x**2) == x

def test_bad_fraction():
    Rational("one half")
EOF
capture sympy/fail 'bin/test --verbose test_demo'
capture sympy/fail-quiet 'bin/test test_demo'
