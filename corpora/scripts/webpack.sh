#!/usr/bin/env bash
# Captures webpack (npm: webpack, webpack-cli).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront webpack@5 webpack-cli@5
package_version webpack
for page in accounts coupons invoices orders refunds shipping; do
    echo "export default '$page';" >"src/$page.js"
    echo "import('./$page.js').then(console.log);" >>src/index.js
done
capture webpack/pass 'npx webpack --mode development'
echo 'import "./taxes.js";' >>src/index.js
echo 'export const = 1;' >src/orders.js
capture webpack/errors 'npx webpack --mode development'
echo 'module.exports = { entries: "./src" };' >webpack.config.js
capture webpack/bad-config 'npx webpack'
