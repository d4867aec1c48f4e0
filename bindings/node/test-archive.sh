#!/usr/bin/env bash
# Installs ARCHIVE in an empty project, and tests it there. The middleware's tests need `npm ci` here.
set -euo pipefail
archive=${1:?usage: bindings/node/test-archive.sh ARCHIVE}
here=$(cd "$(dirname "$0")" && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp "$archive" "$project/archive.tgz"
cp -R "$here/tests" "$project/tests"
cd "$project"
echo '{"private": true}' >package.json
npm install --loglevel error --offline --no-audit --no-fund ./archive.tgz

# These come first, to show that they need no framework.
node --test --test-reporter=dot tests/*.test.*
node -e 'for (const name of ["ai", "zod"]) {
    fs.symlinkSync(path.join(process.argv[1], "node_modules", name), "node_modules/" + name, "junction");
}' "$here"
node --test --test-reporter=dot tests/frameworks/*.test.*
