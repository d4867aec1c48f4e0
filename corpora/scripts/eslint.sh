#!/usr/bin/env bash
# Captures ESLint (npm: eslint).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront eslint@9
package_version eslint
capture eslint/no-config 'npx eslint src'
echo 'module.exports = [{ rules: { "no-unused-vars": "warn", "prefer-const": "warn", eqeqeq: "error", "no-debugger": "error" } }];' >eslint.config.js
for module in accounts coupons invoices orders; do
    printf 'let rate = 2;\nconst unusedShippingAddress = 1;\nexport const double = (cents) => cents * rate;\n' >"src/$module.js"
done
capture eslint/warnings 'npx eslint src'
printf 'export function free(cents) {\n  debugger;\n  return cents == 0;\n}\n' >src/checkout.js
echo 'export const = 1;' >src/taxes.js
capture eslint/errors 'npx eslint src'
