#!/usr/bin/env bash
# Captures Biome (npm: @biomejs/biome).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront @biomejs/biome@2
package_version @biomejs/biome
capture biome/pass 'npx biome lint src'
printf 'export function free(cents) {\n  let unused = 1;\n  debugger;\n  return cents == "0";\n}\n' >src/checkout.js
capture biome/errors 'npx biome check src/checkout.js'
echo '{"linter": {"enable": true}}' >biome.json
capture biome/bad-config 'npx biome check src'
