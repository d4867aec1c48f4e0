#!/usr/bin/env bash
# Captures reads and diffs of a lock file and a minified file. Needs cargo and git.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
version "$(cargo --version | cut -d' ' -f1,2)"
project ledger
git init -q -b main
printf '[package]\nname = "ledger"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\n' >Cargo.toml
put src/lib.rs </dev/null
cargo generate-lockfile -q
git add -A
git commit -qm 'Start'
echo 'serde_json = "1"' >>Cargo.toml
cargo generate-lockfile -q
capture lock-file/read 'cat Cargo.lock'
capture lock-file/diff 'git diff'

version "$(cat --version | sed -n 1p)"
{
    echo '/*! shop 0.1.0 */'
    for i in {1..40}; do printf 'function f%d(a){return a*%d}' "$i" "$i"; done
    echo
} >shop.min.js
capture generated-file/read 'cat shop.min.js'
