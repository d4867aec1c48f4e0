#!/usr/bin/env bash
# Captures setuptools builds (PyPI: setuptools, build). Needs a C compiler.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_path "$(python3 -c 'import sys; print(sys.prefix)')" /home/dev/.venv
hide_path "$(python3 -c 'import sys; print(sys.base_prefix)')" /usr/local
hide_path "-I$(python3 -c 'import sys; print(sys.prefix)')" -I/home/dev/.venv
hide_path "-I$(python3 -c 'import sys; print(sys.base_prefix)')" -I/usr/local
hide_path "-L$(python3 -c 'import sys; print(sys.base_prefix)')" -L/usr/local
version "setuptools $(python -c 'import setuptools; print(setuptools.__version__)')"
project shop
for module in __init__ accounts cart coupons invoices orders payments shipping stock; do put "shop/$module.py" </dev/null; done
echo '# shop' >README.md
echo 'int total(int a, int b) { return a + b; }' >fast.c
put setup.py <<'EOF'
from setuptools import Extension, setup

setup(name="shop", version="0.1.0", packages=["shop"], ext_modules=[Extension("shop.fast", ["fast.c"])])
EOF
capture setuptools/build-pass 'python -m build --no-isolation'
capture setuptools/bad-command 'python setup.py biuld'
echo 'int total(int a) { return a + b; }' >fast.c
capture setuptools/build-fails 'python setup.py build'
