#!/usr/bin/env bash
# Captures node --test and uncaught errors (Debian: nodejs).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

# shellcheck disable=SC2119 # It needs no packages.
storefront
version "node $(node --version)"
header="const { describe, it } = require(\"node:test\");
$COMMONJS"
passing_tests test.js "$header"
capture node/test-tap-pass 'node --test --test-reporter=tap'
capture node/test-spec-pass 'node --test --test-reporter=spec'
failing_tests test.js "$header"
capture node/test-tap-failures 'node --test --test-reporter=tap'
capture node/test-spec-failures 'node --test --test-reporter=spec'
capture node/test-no-file 'node --test missing.test.js'
echo 'require("./src/cart.js").convert(100, "GBP");' >report.js
capture node/uncaught 'node report.js'
echo 'import "left-pad";' >report.mjs
capture node/missing-package 'node report.mjs'
