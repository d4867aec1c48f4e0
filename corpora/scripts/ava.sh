#!/usr/bin/env bash
# Captures AVA (npm: ava).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront ava@6
package_version ava
capture ava/no-tests 'npx ava'
put test/orders.js <<'EOF'
const test = require("ava");
const cart = require("../src/cart.js");

for (let count = 1; count <= 40; count++) {
  test(`adds up a basket of ${count} items`, (t) => t.is(cart.total(Array(count).fill(5)), count * 5));
}
EOF
capture ava/pass 'npx ava'
put test/cart.js <<'EOF'
const test = require("ava");
const cart = require("../src/cart.js");

test("rounds half up", (t) => t.is(cart.discount(1999, 50), 1000));
test("converts to pounds", (t) => t.is(cart.convert(100, "GBP"), 85));
EOF
capture ava/failures 'npx ava'
