# shellcheck shell=bash
# What the Action's steps share. They must work in the bash 3.2 of macOS, and in Git's on Windows.
set -euo pipefail

fail() {
    echo "squeeze: $1" >&2
    exit 2
}

# Sets the output $1 of this step to $2.
output() {
    [[ $2 != *[$'\r\n']* ]] || fail "the $1 has a line break in it"
    printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# Prints the SHA-256 of standard input.
digest() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# The Action's own folder, which the runner empties for each job.
temporary() {
    printf '%s/squeeze' "${RUNNER_TEMP//\\//}"
}
