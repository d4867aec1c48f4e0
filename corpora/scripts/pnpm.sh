#!/usr/bin/env bash
# Captures pnpm (npm: pnpm).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront pnpm@9
package_version pnpm
export XDG_DATA_HOME=$WORK/.data XDG_CACHE_HOME=$WORK/.cache XDG_STATE_HOME=$WORK/.state
shop_manifest "$OLD_PACKAGES"
capture pnpm/install-pass 'pnpm install'
capture pnpm/list 'pnpm list --depth 1'
capture pnpm/outdated 'pnpm outdated'
capture pnpm/run-fails 'pnpm run build'
capture pnpm/not-found 'pnpm add rimraf@99'
npm pkg set dependencies.uuid=9
capture pnpm/frozen 'pnpm install --frozen-lockfile'
