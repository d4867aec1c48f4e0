#!/usr/bin/env bash
# Captures uv (PyPI: uv).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_python_index
export UV_CACHE_DIR=$WORK/.cache UV_PYTHON_DOWNLOADS=never
version "$(uv --version | cut -d' ' -f1,2)"
project shop
capture uv/sync-no-project 'uv sync'
printf '[project]\nname = "shop"\nversion = "0.1.0"\nrequires-python = ">=3.9"\ndependencies = ["flask", "requests"]\n' >pyproject.toml
capture uv/sync-pass 'uv sync'
capture uv/add-conflict 'uv add requests==2.31.0 urllib3==1.20'
