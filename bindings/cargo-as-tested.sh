#!/usr/bin/env bash
# The `CARGO` of the packages' checks. Asked to build one native library, it builds both, with the
# features that `cargo test` turns on, so that no dependency is compiled a second time.
set -euo pipefail
# Elsewhere, Python's library needs the linker flags that maturin passes.
if [[ $(uname) != Linux || ! ${1:-} =~ ^(build|rustc)$ ]]; then
    exec cargo "$@"
fi
cd "$(dirname "$0")/.."
# pyo3 is compiled again whenever these differ. Its stable ABI needs no interpreter.
unset "${!PYO3_@}" PYTHON_SYS_EXECUTABLE CARGO
export PYO3_NO_PYTHON=1 PYO3_BUILD_EXTENSION_MODULE=1
# Naming any test is what turns those features on.
exec cargo build --locked --workspace --lib --test docs --message-format json-render-diagnostics
