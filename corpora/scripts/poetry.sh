#!/usr/bin/env bash
# Captures Poetry (PyPI: poetry).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_python_index
export POETRY_CACHE_DIR=$WORK/.cache POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_KEYRING_ENABLED=false
version "$(poetry --version)"
project shop
capture poetry/install-no-project 'poetry install'
put pyproject.toml <<'EOF'
[project]
name = "shop"
version = "0.1.0"
requires-python = ">=3.10"
dependencies = ["flask", "requests==2.31.0"]

[tool.poetry]
package-mode = false
EOF
capture poetry/install-pass 'poetry install'
capture poetry/add-conflict 'poetry add urllib3==1.20'
