#!/usr/bin/env bash
# Fuzzes one target, from seeds made of the project's own files. Needs cargo-fuzz and a C++ compiler.
#
#   fuzz/run.sh rules|engine|json|splice [SECONDS]
set -euo pipefail
target=${1:?give a target: rules, engine, json or splice}
cd "$(dirname "$0")"
corpus=.targets/corpus/$target
mkdir -p "$corpus"

# seed OPTIONS FILE...: OPTIONS are the escaped bytes that go before the start of each file.
seed() {
    local options=$1 file
    shift
    for file; do
        { printf '%b' "$options" && head -c 3000 "$file"; } >"$corpus/seed-$((++seeds))"
    done
}
seeds=0
case $target in
rules) seed '' ../rules/*/*.toml ../compiler/tests/common/sample.toml ;;
engine) for options in '\0\0\0' '\x20\0\x08' '\x10\x06\x03'; do seed "$options" ../corpora/captures/*/*.txt; done ;;
json) for options in '\0\0\0' '\x02\0\0' '\x20\0\x04' '\x01\0\x03'; do seed "$options" seeds/*.json; done ;;
splice) seed '' seeds/*.json ;;
*) echo "there is no target $target" >&2 && exit 2 ;;
esac

cp ../Cargo.lock .targets/
# Sanitizers need a nightly compiler. Overflow checks and debug assertions are on.
exec cargo fuzz run --fuzz-dir .targets --sanitizer none "$target" -- \
    -max_total_time="${2:-600}" -max_len=6000 -timeout=10
