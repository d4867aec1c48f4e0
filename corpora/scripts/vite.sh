#!/usr/bin/env bash
# Captures vite build (npm: vite).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront vite@6
package_version vite
capture vite/no-entry 'npx vite build'
echo '<script type="module" src="/src/main.js"></script>' >index.html
for page in {accounts,coupons,invoices,orders,refunds,shipping}-{list,edit,view}; do
    echo "export default '$page';" >"src/$page.js"
    echo "import('./$page.js').then(console.log);" >>src/main.js
done
capture vite/pass 'npx vite build'
echo 'import { tax } from "./orders-list.js"; console.log(tax);' >>src/main.js
capture vite/missing-export 'npx vite build'
