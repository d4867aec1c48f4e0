#!/usr/bin/env bash
# Captures Prettier (npm: prettier).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront prettier@3
package_version prettier
for module in accounts coupons invoices orders refunds shipping; do
    for part in index model routes view; do
        echo 'export const rate = 2;' | put "src/$module/$part.js"
    done
done
capture prettier/write 'npx prettier --write src'
echo 'export const rate=2' | tee src/{orders,refunds,coupons}/{model,view}.js >/dev/null
capture prettier/check 'npx prettier --check src'
echo 'export const = 1;' >src/taxes.js
capture prettier/syntax-error 'npx prettier --write src'
capture prettier/no-files 'npx prettier --check lib'
