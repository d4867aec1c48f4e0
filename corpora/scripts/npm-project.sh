#!/usr/bin/env bash
# Captures npm's commands other than install (Debian: npm).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

version "npm $(npm --version)"
export npm_config_cache=$WORK/.npm
shop_manifest "$OLD_PACKAGES"
npm install --silent
capture npm/list 'npm ls --all'
capture npm/outdated 'npm outdated'
capture npm/run-fails 'npm run build'
capture npm/run-missing 'npm run lint'
npm pkg set dependencies.uuid=9
capture npm/list-invalid 'npm ls'
