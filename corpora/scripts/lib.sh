# shellcheck shell=bash
# Shared by the capture scripts. Source it, then:
#
#   project NAME                   make an empty demo folder and enter it
#   put PATH <<'EOF'               write a file, making its folders
#   version TEXT                   the tool version recorded from here on
#   capture TOOL/CASE 'COMMAND'    run COMMAND here; write CASE.txt and CASE.toml
#   record TOOL/CASE 'COMMAND' EXIT_CODE ORIGIN    the same, from standard input
#   capture_field TOOL/CASE KEY    print a value from an existing CASE.toml
#   hide_registry URL_OR_HOST...   write these hosts as registry.example
#   hide_python_index              the same for the hosts of pip's default index
#   hide_path FROM TO              write the path FROM as TO
#   use_venv PACKAGE...            activate a new .venv holding these packages
#   make_locale it_IT              compile a UTF-8 locale, for this script only
#
# $WORK is a temporary folder that captures show as /home/dev.
# ONLY='cargo/test-*' limits the cases written; CAPTURES=DIR writes elsewhere.
# Line numbers can move between runs: check labels/<tool>.toml after recapturing.

set -euo pipefail

SCRIPTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CAPTURES=$(realpath -m "${CAPTURES:-$SCRIPTS/../captures}")
WORK=$(realpath "$(mktemp -d)")
trap 'rm -rf "$WORK"' EXIT

tool_version=unknown
hidden_hosts=
hidden_paths=

# Output should not depend on the caller's preferences.
unset "${!LC_@}" LANGUAGE CI NO_COLOR FORCE_COLOR CLICOLOR_FORCE COLUMNS
unset RUST_BACKTRACE PYTHONUNBUFFERED
export LANG=C.UTF-8 TZ=UTC TERM=xterm-256color
export GIT_AUTHOR_NAME=Dev GIT_AUTHOR_EMAIL=dev@example.com
export GIT_COMMITTER_NAME=Dev GIT_COMMITTER_EMAIL=dev@example.com

project() {
    cd "$WORK" || exit
    rm -rf "${WORK:?}/${1:?}"
    mkdir -p "$1"
    cd "$1" || exit
}

put() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
}

version() {
    tool_version=$1
}

hide_registry() {
    local host
    for host in "$@"; do
        host=${host#*://}
        host=${host%%/*}
        hidden_hosts+="${host##*@}"$'\n'
    done
}

hide_python_index() {
    local hosts
    read -ra hosts < <(python3 -c 'from pip._internal.models.index import PyPI
print(PyPI.netloc, PyPI.file_storage_domain)')
    hide_registry "${hosts[@]}"
}

hide_path() {
    hidden_paths+="$1"$'\t'"$2"$'\n'
}

use_venv() {
    python3 -m venv .venv
    export VIRTUAL_ENV=$PWD/.venv PATH=$PWD/.venv/bin:$PATH
    if (($#)); then pip install --quiet "$@"; fi
}

# Needs the locale sources (Debian: locales).
make_locale() {
    export LOCPATH=$WORK/.locales
    mkdir -p "$LOCPATH"
    localedef -i "$1" -f UTF-8 "$LOCPATH/$1.UTF-8"
}

# Replaces what is particular to the machine; every other byte passes through.
scrub() {
    HOSTS=$hidden_hosts NAME=$(uname -n) \
        PATHS="$hidden_paths$WORK"$'\t/home/dev\n'"$HOME"$'\t/home/dev' \
        perl -C0 -pe '
        BEGIN {
            @paths = map { [split /\t/] } split /\n/, $ENV{PATHS};
            @hosts = grep { length } split /\n/, $ENV{HOSTS};
            # The start of a word, which may directly follow a colour code.
            $start = qr/(?:\e\[[\d;]*m\K|(?<![\w.-]))/;
        }
        for my $p (@paths) { s/$start\Q$p->[0]\E(?![\w-])/$p->[1]/g }
        for my $h (@hosts) { s{(?:(?<=://)[^/\s@]+@)?\Q$h\E}{registry.example}g }
        s{(registry/(?:src|cache|index)/)[^/\s]+(-[0-9a-f]{16})}{$1registry.example$2}g;
        s/$start(?<!\w:)\Q$ENV{NAME}\E(?![\w-])/devbox/g;
    '
}

toml_string() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    printf '"%s"' "${text//$'\n'/\\n}"
}

record() {
    local name=$1 command=$2 code=$3 origin=$4
    # shellcheck disable=SC2053 # ONLY is a pattern.
    if [[ $name != ${ONLY:-*} ]]; then
        cat >/dev/null
        return
    fi
    scrub | put "$CAPTURES/$name.txt"
    printf 'command = %s\nexit_code = %d\nversion = %s\norigin = %s\n' \
        "$(toml_string "$command")" "$code" "$(toml_string "$tool_version")" \
        "$(toml_string "$origin")" | scrub >"$CAPTURES/$name.toml"
    printf '%-34s exit %3d %7d bytes\n' "$name" "$code" "$(wc -c <"$CAPTURES/$name.txt")"
}

# A case outside ONLY still runs, because later cases may build on it.
capture() {
    local code=0
    bash -c "$2" </dev/null 2>&1 | cat >"$WORK/.output" || code=$?
    record "$1" "$2" "$code" real <"$WORK/.output"
}

capture_field() {
    sed -n "/^$2 = /{s///; s/^\"\(.*\)\"\$/\1/; s/\\\\\(.\)/\1/g; p}" "$CAPTURES/$1.toml"
}
