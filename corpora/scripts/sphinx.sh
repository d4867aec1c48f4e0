#!/usr/bin/env bash
# Captures sphinx-build (PyPI: sphinx).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_path "$(python3 -c 'import sys; print(sys.prefix)')" /home/dev/.venv
hide_path "$(python3 -c 'import platform; print(platform.platform())')" Linux
version "$(sphinx-build --version)"
project shop
capture sphinx/no-source 'sphinx-build docs out'
echo 'project = "shop"' | put docs/conf.py
printf 'Shop\n====\n\n.. toctree::\n   :glob:\n\n   *\n' >docs/index.rst
for page in accounts cart coupons invoices orders payments shipping stock; do
    printf '%s\n==========\n\nText.\n' "$page" >"docs/$page.rst"
done
capture sphinx/pass 'sphinx-build docs out'
printf '\nSee :doc:\x60refunds\x60.\n\n.. price:: 3\n' >>docs/cart.rst
capture sphinx/warnings 'sphinx-build -E -W --keep-going docs out'
