#!/usr/bin/env bash
# Captures Mocha (npm: mocha).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront mocha@10
package_version mocha
passing_tests js "$COMMONJS"
capture mocha/pass 'npx mocha'
failing_tests js "$COMMONJS"
capture mocha/failures 'npx mocha'
echo 'require("../src/taxes.js");' >test/taxes.js
capture mocha/cannot-load 'npx mocha'
