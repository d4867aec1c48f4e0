#!/usr/bin/env bash
# Lints the package, packs it around BINARY, and tests it as installed, away from the checkout.
set -euo pipefail
binary=$(realpath "${1:?usage: bindings/node/check.sh BINARY}")
cd "$(dirname "$0")"
here=$PWD

if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
    npm ci --loglevel error --no-audit --no-fund
fi
(cd ../.. && "$here/node_modules/.bin/eslint" --config "$here/eslint.config.mjs" \
    bindings/node/{lib,scripts,tests} bench/calls)
node_modules/.bin/prettier --log-level warn --config package.json --check \
    lib scripts tests types ../../bench/calls/*.mjs
node_modules/.bin/tsc

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$here/bin" "$here/native"' EXIT
CARGO=$here/../cargo-as-tested.sh SQUEEZE_PACK_BINARY=$binary SQUEEZE_PACK_PROFILE=dev \
    npm pack --silent --pack-destination "$scratch"
./test-archive.sh "$scratch"/*.tgz
