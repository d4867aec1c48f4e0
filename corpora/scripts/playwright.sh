#!/usr/bin/env bash
# Captures the Playwright test runner, with no browser (npm: @playwright/test).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront @playwright/test
package_version @playwright/test
echo 'module.exports = { reporter: "list", workers: 1 };' >playwright.config.js
header="const { test: it, expect } = require(\"@playwright/test\"), { describe } = it;
$COMMONJS"
capture playwright/no-tests 'npx playwright test'
passing_tests spec.js "$header"
capture playwright/pass 'npx playwright test'
failing_tests spec.js "$header" expect
capture playwright/failures 'npx playwright test'
capture playwright/line-failures 'npx playwright test --reporter=line cart orders'
printf '%s\n' "$header" 'it("opens a page", async ({ page }) => {});' >test/home.spec.js
capture playwright/no-browser 'npx playwright test home'
