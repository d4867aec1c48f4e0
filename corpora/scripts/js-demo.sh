# shellcheck shell=bash
# The demo project of the JavaScript captures. Source it after lib.sh.

hide_registry "$(npm config get registry)"
export npm_config_update_notifier=false npm_config_audit=false

# A new project with these npm packages on the PATH.
# NODE_MODULES=DIR links an existing installation of them instead.
storefront() {
    project storefront
    echo '{"name": "storefront", "version": "1.0.0", "private": true}' >package.json
    if [[ -n ${NODE_MODULES:-} ]]; then
        cp -al "$NODE_MODULES" node_modules
    elif (($#)); then
        npm install --silent --no-save "$@"
    fi
    export PATH=$PWD/node_modules/.bin:$PATH
    put src/cart.js <<'EOF'
const rates = { USD: { factor: 1 } };

exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);
exports.discount = (cents, percent) => Math.floor((cents * (100 - percent)) / 100);
exports.summary = (prices) => ({ items: prices.length, total: exports.total(prices) });
exports.convert = (cents, currency) => cents * rates[currency].factor;
EOF
}

# package_version NAME
package_version() {
    version "$1 $(node -p "require('./node_modules/$1/package.json').version")"
}

# passing_tests SUFFIX HEADER: six files of twelve tests. HEADER brings in `cart` and `assert`.
passing_tests() {
    local module
    for module in accounts coupons invoices orders refunds shipping; do
        put "test/$module.$1" <<EOF
$2

describe("$module", () => {
  for (let count = 1; count <= 12; count++) {
    it(\`adds up a basket of \${count} items\`, () => {
      assert.equal(cart.total(Array(count).fill(5)), count * 5);
    });
  }
});
EOF
    done
}

# failing_tests SUFFIX HEADER [expect]: two wrong values, an exception and a skipped test.
failing_tests() {
    local rounds='assert.strictEqual(cart.discount(1999, 50), 1000)'
    local sums='assert.deepStrictEqual(cart.summary([100, 250]), { items: 2, total: 360 })'
    if [[ ${3:-} == expect ]]; then
        rounds='expect(cart.discount(1999, 50)).toBe(1000)'
        sums='expect(cart.summary([100, 250])).toEqual({ items: 2, total: 360 })'
    fi
    put "test/cart.$1" <<EOF
$2

describe("cart", () => {
  it("starts empty", () => {
    assert.equal(cart.total([]), 0);
  });
  it("rounds half up", () => {
    $rounds;
  });
  it("sums up the order", () => {
    $sums;
  });
  it("converts to pounds", () => {
    assert.equal(cart.convert(100, "GBP"), 85);
  });
  ${SKIP:-it.skip}("saves the basket", () => {});
});
EOF
}

export COMMONJS='const assert = require("node:assert");
const cart = require("../src/cart.js");'

# shop_manifest 'DEPENDENCIES': a project for a package manager, whose build script fails.
shop_manifest() {
    project shop
    printf '{"name": "shop", "version": "1.0.0", "license": "MIT", "dependencies": {%s}, "scripts": {%s}}\n' \
        "$1" '"build": "node build.js"' >package.json
    echo 'require("node:fs").readFileSync("config/default.env");' >build.js
}
export OLD_PACKAGES='"express": "4.17.1", "rimraf": "3", "minimist": "1.2.0", "uuid": "3"'
