#!/usr/bin/env bash
# Captures Vitest (npm: vitest).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront vitest@3
package_version vitest
header='import { assert, describe, expect, it } from "vitest";
import cart from "../src/cart.js";'
capture vitest/no-tests 'npx vitest run'
passing_tests test.mjs "$header"
capture vitest/pass 'npx vitest run --reporter=verbose'
failing_tests test.mjs "$header" expect
echo 'import "../src/taxes.js";' >test/taxes.test.mjs
capture vitest/failures 'npx vitest run'
