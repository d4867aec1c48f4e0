#!/usr/bin/env bash
# Installs the peers into DIR, for `run.py --peers DIR`.
#
# gitleaks is taken from the PATH, if it is there: Debian has it from release 13 on.
set -euo pipefail
folder=${1:?give a folder}
python3 -m venv "$folder"
"$folder/bin/pip" install --quiet cendor-squeeze==1.1.2 drain3==0.9.11
cargo install --quiet --locked --root "$folder" tokf@0.2.54
