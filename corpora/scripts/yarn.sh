#!/usr/bin/env bash
# Captures Yarn 1 (npm: yarn).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront yarn@1
package_version yarn
YARN_REGISTRY=$(npm config get registry)
export YARN_REGISTRY YARN_CACHE_FOLDER=$WORK/.cache YARN_DISABLE_SELF_UPDATE_CHECK=true
shop_manifest '"rimraf": "3"'
capture yarn/install-pass 'yarn install'
capture yarn/add 'yarn add express@4.17.1'
capture yarn/list 'yarn list'
capture yarn/outdated 'yarn outdated'
capture yarn/run-fails 'yarn run build'
npm pkg set dependencies.uuid=9
capture yarn/frozen 'yarn install --frozen-lockfile'
