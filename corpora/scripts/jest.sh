#!/usr/bin/env bash
# Captures Jest (npm: jest).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront jest@29
package_version jest
echo "module.exports = { cacheDirectory: '$WORK/.cache', maxWorkers: 1 };" >jest.config.js
capture jest/no-tests 'npx jest'
passing_tests test.js "$COMMONJS"
capture jest/pass 'npx jest --verbose'
capture jest/coverage 'npx jest --coverage'
failing_tests test.js "$COMMONJS" expect
echo 'require("../src/taxes.js");' >test/taxes.test.js
echo 'it("logs", () => console.log("basket is", { items: 2 }));' >test/log.test.js
capture jest/failures 'npx jest'
npm pkg set scripts.test='jest --verbose'
capture jest/npm-test 'npm test'
capture jest/bad-option 'npx jest --fail-fast'
