#!/usr/bin/env bash
# Captures npm install and npm ci.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "npm $(npm --version)"
hide_registry "$(npm config get registry)"
export npm_config_cache=$WORK/.npm npm_config_update_notifier=false
export npm_config_fund=true npm_config_audit=false

# app 'DEPENDENCIES' ['SCRIPTS'], both as JSON members.
app() {
    project storefront
    printf '{"name": "storefront", "version": "1.0.0", "dependencies": {%s}, "scripts": {%s}}\n' \
        "$1" "${2:-}" >package.json
}

app '"express": "4", "glob": "7", "request": "2", "rimraf": "3", "uuid": "3", "querystring": "0.2.0"'
# Some mirrors drop deprecation notices. npm also reads them from the lock file,
# so put them there.
npm install --package-lock-only --silent
node - <<'EOF'
const fs = require("node:fs");
const lock = JSON.parse(fs.readFileSync("package-lock.json"));
const notices = {
  glob: "Glob versions prior to v9 are no longer supported",
  "har-validator": "this library is no longer supported",
  inflight: "This module is not supported, and leaks memory. Do not use it.",
  querystring: "The querystring API is considered Legacy. new code should use the URLSearchParams API instead.",
  request: "request has been deprecated",
  rimraf: "Rimraf versions prior to v4 are no longer supported",
  uuid: "Please upgrade to version 7 or higher. Older versions may use Math.random() in certain circumstances, which is known to be problematic.",
};
for (const [name, notice] of Object.entries(notices)) {
  lock.packages[`node_modules/${name}`].deprecated ??= notice;
}
fs.writeFileSync("package-lock.json", JSON.stringify(lock, null, 2));
EOF
capture npm/install-pass 'npm install'

app '"express": "4", "rimraf": "3"'
rm -rf "$npm_config_cache"
capture npm/install-verbose 'npm install --loglevel http'

app ''
capture npm/install-not-found 'npm install @example/no-such-package'

app '"react": "17.0.2", "react-dom": "18.2.0"'
capture npm/install-conflict 'npm install'

app '"rimraf": "3"' '"postinstall": "node scripts/setup.js"'
put scripts/setup.js <<'EOF'
const fs = require("node:fs");

console.log("Preparing the local configuration");
fs.writeFileSync(".env", fs.readFileSync("config/default.env"));
EOF
capture npm/install-script-fails 'npm install'

project storefront
capture npm/install-no-manifest 'npm install'

app '"rimraf": "3"'
capture npm/ci-no-lockfile 'npm ci'
