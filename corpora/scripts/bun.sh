#!/usr/bin/env bash
# Captures Bun (npm: bun).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront bun
package_version bun
export BUN_INSTALL_CACHE_DIR=$WORK/.cache DO_NOT_TRACK=1
header="const { describe, expect, it } = require(\"bun:test\");
$COMMONJS"
passing_tests test.js "$header"
capture bun/test-pass 'bun test'
failing_tests test.js "$header" expect
capture bun/test-failures 'bun test'
capture bun/test-no-match 'bun test taxes'
shop_manifest "$OLD_PACKAGES"
capture bun/install-pass 'bun install'
capture bun/list 'bun pm ls --all'
capture bun/outdated 'bun outdated'
capture bun/run-fails 'bun run build'
capture bun/not-found 'bun add rimraf@99'
