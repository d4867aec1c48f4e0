#!/usr/bin/env bash
# Lints, compiles and packs the extension, and tests it against BINARY.
# With --editor it also tests the package in code-server and Chromium, which must be on the PATH.
set -euo pipefail
SQUEEZE_BINARY=$(realpath "${1:?usage: editors/vscode/check.sh BINARY [--editor]}")
export SQUEEZE_BINARY
cd "$(dirname "$0")"

if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
    npm ci --loglevel error --no-audit --no-fund
fi
npm run --silent lint
npm run --silent package
npm test --silent
if [[ ${2-} == --editor ]]; then
    npm run --silent test:editor
fi
