#!/usr/bin/env bash
# Captures pip, which comes with Python.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_python_index
unset PIP_FIND_LINKS
export PIP_NO_CACHE_DIR=1
project shop
# shellcheck disable=SC2119 # No packages.
use_venv
version "$(pip --version | cut -d' ' -f1,2)"
capture pip/install-pass 'pip install --no-compile flask requests'
capture pip/install-satisfied 'pip install flask requests'
capture pip/list 'pip list'
capture pip/install-not-found 'pip install six==99.0'
capture pip/install-conflict 'pip install requests==2.31.0 urllib3==1.20'
capture pip/install-no-file 'pip install -r requirements.txt'
put setup.py <<'EOF'
from setuptools import setup

setup(name="shop", version=open("VERSION").read())
EOF
capture pip/install-build-fails 'pip install -e .'
