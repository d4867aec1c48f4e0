#!/usr/bin/env bash
# Captures cargo nextest (crates.io: cargo-nextest) and cargo fmt (rustup: rustfmt).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

unset CARGO_TARGET_DIR
version "$(cargo nextest --version | sed -n 1p | cut -d' ' -f1,2)"
project ledger
capture nextest/no-manifest 'cargo nextest run'
printf '[package]\nname = "ledger"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
{
    printf 'pub fn discount(cents: u32, percent: u32) -> u32 {\n    cents * (100 - percent) / 100\n}\n'
    for i in {1..40}; do printf '\n#[test]\nfn keeps_price_%d() {\n    assert_eq!(discount(%d, 0), %d);\n}\n' "$i" "$i" "$i"; done
} | put src/lib.rs
capture nextest/pass 'cargo nextest run'
printf '#[test]\nfn rounds_half_up() { assert_eq!(discount(1999,50), 1000); }\n' >>src/lib.rs
capture nextest/fail 'cargo nextest run --no-fail-fast'

version "$(rustfmt --version)"
capture rustfmt/check-fails 'cargo fmt --check'
echo 'fn broken( {' >>src/lib.rs
capture rustfmt/syntax-error 'cargo fmt'
