#!/usr/bin/env bash
# Captures cargo build, check, clippy and test.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(cargo --version | cut -d' ' -f1,2)"
unset CARGO_TARGET_DIR CARGO_TERM_COLOR RUSTFLAGS
export CARGO_BUILD_JOBS=1 RUST_TEST_THREADS=2

# An empty cargo home, so that dependencies are really downloaded.
mkdir "$WORK/.cargo"
config=${CARGO_HOME:-$HOME/.cargo}/config.toml
if [[ -f $config ]]; then cp "$config" "$WORK/.cargo/"; fi
export CARGO_HOME=$WORK/.cargo

crate() {
    project "$1"
    printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\n' "$1" >Cargo.toml
}

# A library with COUNT passing unit tests.
ledger() {
    crate ledger
    put src/lib.rs <<'EOF'
/// Adds up amounts in cents.
///
/// ```
/// assert_eq!(ledger::total(&[100, 250]), 350);
/// ```
pub fn total(amounts: &[i64]) -> i64 {
    amounts.iter().sum()
}

/// Takes a percentage off an amount.
///
/// ```
/// assert_eq!(ledger::discount(200, 10), 180);
/// ```
pub fn discount(cents: i64, percent: i64) -> i64 {
    cents * (100 - percent) / 100
}

/// Reads an amount in cents.
pub fn parse(text: &str) -> Result<i64, std::num::ParseIntError> {
    text.trim().parse()
}

EOF
    local module i names=(adds_entry keeps_balance handles_error_code rejects_failed_payment rounds_down)
    for module in accounts invoices payments reports; do
        echo "#[cfg(test)] mod $module;" >>src/lib.rs
        {
            echo 'mod tests {'
            for ((i = 0; i < $1 / 4; i++)); do
                printf '    #[test]\n    fn %s_%03d() {\n        assert_eq!(crate::total(&[%d, 1]), %d);\n    }\n' \
                    "${names[i % 5]}" "$i" "$i" $((i + 1))
            done
            echo '}'
        } >"src/$module.rs"
    done
}

add_failing_test() {
    cat >>src/invoices.rs <<'EOF'

#[test]
fn discount_rounds_half_up() {
    assert_eq!(crate::discount(1999, 50), 1000, "half of 19.99 should round up");
}
EOF
}

project empty
capture cargo/build-no-manifest 'cargo build'

crate inventory
cat >>Cargo.toml <<'EOF'
anyhow = "1"
base64 = "0.22"
bitflags = "2"
bytes = "1"
either = "1"
fastrand = "2"
heck = "0.5"
hex = "0.4"
humantime = "2"
indexmap = "2"
log = "0.4"
once_cell = "1"
quick-error = "2"
semver = "1"
serde_json = "1"
smallvec = "1"
strsim = "0.11"
walkdir = "2"
EOF
put src/main.rs <<'EOF'
fn main() -> anyhow::Result<()> {
    let stock: serde_json::Value = serde_json::from_str(r#"{"bolts": 40}"#)?;
    println!("{}", hex::encode(stock.to_string()));
    Ok(())
}
EOF
capture cargo/build-pass 'cargo build'
capture cargo/check-pass 'cargo check'
# Removing the metadata makes the next command check every dependency again.
forget_checks() { rm -f target/debug/deps/*.rmeta; }
forget_checks
capture cargo/clippy-pass 'cargo clippy'

put src/main.rs <<'EOF'
use std::collections::HashMap;
use std::fmt::Write;
use std::io::Read;

struct Item {
    name: String,
    count: u32,
}

fn restock(item: Item) -> u32 {
    let spare = 3;
    item.count + 10
}

fn label(item: &Item) -> String {
    item.name.len()
}

fn lookup(stock: &HashMap<String, Item>) -> u32 {
    stock.get("bolts").count
}

fn moved(item: Item) -> String {
    restock(item);
    item.name
}

fn main() {
    let stock = HashMap::new();
    println!("{}", lookup(&stock));
    let item = Item { name: "nuts".into(), count: 4 };
    println!("{item}");
}
EOF
capture cargo/build-errors 'cargo build'

put src/main.rs <<'EOF'
fn main() {
    let mut names = vec![String::from("bolts")];
    let first = &names[0];
    names.push(String::from("nuts"));
    println!("{first}");
}
EOF
forget_checks
capture cargo/check-error 'cargo check'

put src/main.rs <<'EOF'
fn total(counts: &Vec<u32>) -> u32 {
    let mut sum = 0;
    for i in 0..counts.len() {
        sum = sum + counts[i];
    }
    return sum;
}

fn main() {
    let counts = vec![4, 8, 15];
    if counts.len() == 0 {
        println!("{}", "empty");
    }
    let limit = 10;
    let sum = total(&counts);
    println!("{}", sum.clone());
}
EOF
capture cargo/clippy-warnings 'cargo clippy'
capture cargo/clippy-denied 'cargo clippy -- -D warnings'

crate codec-sys
put src/lib.rs </dev/null
put build.rs <<'EOF'
fn main() {
    for name in ["CODEC_DIR", "CODEC_LIB_DIR", "CODEC_INCLUDE_DIR", "CODEC_STATIC"] {
        println!("cargo:rerun-if-env-changed={name}");
        println!("{name} = {:?}", std::env::var_os(name));
    }
    println!("cargo:warning=CODEC_DIR is not set, trying the vendored copy");
    std::fs::read("vendor/codec/codec.h").expect("could not read vendor/codec/codec.h");
}
EOF
capture cargo/build-script-fails 'cargo build'

ledger 72
put tests/api.rs <<'EOF'
#[test]
fn parses_padded_amount() {
    assert_eq!(ledger::parse(" 12 "), Ok(12));
}

#[test]
fn empty_ledger_is_zero() {
    assert_eq!(ledger::total(&[]), 0);
}

#[test]
#[ignore = "needs a database"]
fn syncs_with_database() {}
EOF
capture cargo/test-pass 'cargo test'

ledger 300
add_failing_test
capture cargo/test-quiet 'cargo test -q'

ledger 2000
add_failing_test
capture cargo/test-one-panic 'cargo test'

ledger 60
add_failing_test
capture cargo/test-colour 'cargo test --color always -- --color always'
cat >>src/payments.rs <<'EOF'

#[test]
#[should_panic(expected = "percent out of range")]
fn discount_over_100_panics() {
    crate::discount(100, 150);
}

#[test]
fn parses_decimal_amount() -> Result<(), std::num::ParseIntError> {
    assert_eq!(crate::parse("12.50")?, 1250);
    Ok(())
}

#[test]
fn refunds_last_entry() {
    let entries = vec![100, 250, 75];
    println!("loaded {} entries", entries.len());
    assert_eq!(entries[entries.len()], 75);
}
EOF
capture cargo/test-several-failures 'RUST_BACKTRACE=1 cargo test'

ledger 60
sed -i 's/(200, 10), 180/(200, 10), 190/' src/lib.rs
capture cargo/test-doc-failure 'cargo test'

ledger 60
put tests/api.rs <<'EOF'
#[test]
fn applies_discount() {
    assert_eq!(ledger::discount(200), 180);
}

#[test]
fn finds_average() {
    assert_eq!(ledger::average(&[1, 3]), 2);
}
EOF
capture cargo/test-compile-error 'cargo test'
