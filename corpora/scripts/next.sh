#!/usr/bin/env bash
# Captures next build (npm: next, react, react-dom).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront next@15 react@19 react-dom@19
package_version next
export NEXT_TELEMETRY_DISABLED=1
capture next/no-pages 'npx next build'
for page in index accounts coupons orders; do
    echo "export default function Page() { return <p>$page</p>; }" | put "pages/$page.js"
done
capture next/pass 'npx next build'
echo 'import tax from "../src/taxes"; export default function Page() { return <p>{tax}</p>; }' >pages/orders.js
capture next/missing-module 'npx next build'
