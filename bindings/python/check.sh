#!/usr/bin/env bash
# Lints the package, builds a wheel around BINARY, and tests it as installed, away from the checkout.
set -euo pipefail
binary=$(realpath "${1:?usage: bindings/python/check.sh BINARY}")
cd "$(dirname "$0")"
here=$PWD
tools=$here/target/tools/bin

if [[ pyproject.toml -nt target/tools/ready ]]; then
    python3 -m venv target/tools
    "$tools/pip" install --quiet --no-compile 'ruff~=0.14.0' 'mypy~=1.18' 'maturin>=1.9.4,<2' \
        'langchain~=1.7.1' 'openai-agents~=0.30.0'
    touch target/tools/ready
fi
"$tools/ruff" check --no-cache --config pyproject.toml . ../../bench/calls
"$tools/ruff" format --no-cache --config pyproject.toml --check . ../../bench/calls
"$tools/mypy" --cache-dir target/mypy
CARGO=$here/../cargo-as-tested.sh PATH=$tools:$PATH "$tools/python" build_wheel.py --dev "$binary"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$here/target/wheel-data"' EXIT
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-index target/wheels/*.whl
cp -R tests "$scratch/tests"
mkdir "$scratch/home"
cd "$scratch"
run_tests() {
    env -i HOME="$scratch/home" PATH="$scratch/venv/bin:/usr/bin:/bin" PYTHONPATH="${2:-}" \
        LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" python -m unittest discover --start-directory "$1"
}
# These come first, to show that they need no framework.
run_tests tests
run_tests tests/frameworks "$scratch/tests:$(echo "$tools"/../lib/python*/site-packages)"
