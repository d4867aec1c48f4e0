#!/usr/bin/env bash
# Captures bash's own errors.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "bash $BASH_VERSION"
project shop
capture shell/not-found "seq -f 'prepared batch %g' 20; biuld --release"
