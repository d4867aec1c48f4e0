#!/usr/bin/env bash
# Writes Travis CI job logs: the worker's lines are imitated, the tool output is
# real. Run npm.sh and pytest.sh first.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'travis-worker 6.2.22'
sha=3f1c9a7be2d84c60a5f7d1e09b8c4a2d6e5f7081
clock=1767261600000000000

# Jobs run in a terminal, so lines end in CR LF.
crlf() { sed 's/$/\r/'; }
fold_start() { printf 'travis_fold:start:%s\r\e[0K' "$1"; }
fold_end() { printf 'travis_fold:end:%s\r\e[0K' "$1"; }
heading() { printf '\e[33;1m%s\e[0m\n' "$1"; }
red() { printf '\e[31;1m%s\e[0m\n' "$1"; }
green() { printf '\e[32;1m%s\e[0m\n' "$1"; }

# timed EVENT 'COMMAND', with the command's output on standard input.
timed() {
    local id start=$clock duration=$((812345678 + ${#2} * 41234567))
    clock=$((clock + duration))
    printf -v id '%08x' $((clock % 0x2fffffff))
    printf 'travis_time:start:%s\r\e[0K$ %s\n' "$id" "$2"
    cat
    printf 'travis_time:end:%s:start=%d,finish=%d,duration=%d,event=%s\r\e[0K' \
        "$id" "$start" "$clock" "$duration" "$1"
}

set_up() {
    fold_start worker_info
    heading 'Worker information'
    cat <<'EOF'
hostname: 7c1d52e0-4b9a-4f38-a6c2-90de31b7f845@1.worker-com-6d8f7b9c54-x2k7q.gce-production-1
version: v6.2.22
instance: travis-job-1e6b0c94-37fa-4d25-b8e1-52a9c7d0f613 travis-ci-ubuntu-2204 (via amqp)
startup: 5.912344871s
EOF
    fold_end worker_info
    fold_start system_info
    heading 'Build system information'
    cat <<'EOF'
Build language: python
Build dist: jammy
Build id: 1000
Job id: 1001
Runtime kernel version: 6.8.0-1020-gcp
travis-build version: 4f2a91c7
EOF
    printf '\e[34m\e[1m%s\e[0m\n%b\n' \
        'Build image provisioning date and time' 'Tue Nov  4 09:12:41 UTC 2025' \
        'Operating System Details' 'Distributor ID:\tUbuntu\nDescription:\tUbuntu 22.04.5 LTS\nRelease:\t22.04\nCodename:\tjammy' \
        'Systemd Version' 'systemd 249 (249.11-0ubuntu3.12)' \
        'git version' 'git version 2.47.1' \
        'bash version' 'GNU bash, version 5.1.16(1)-release (x86_64-pc-linux-gnu)' \
        'gcc version' 'gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0' \
        'docker version' 'Client:\n Version:           27.3.1\n API version:       1.47\n OS/Arch:           linux/amd64' \
        'jq version' 'jq-1.6' \
        'openssl version' 'OpenSSL 3.0.2 15 Mar 2022 (Library: OpenSSL 3.0.2 15 Mar 2022)' \
        'Pre-installed Node.js versions' 'v18.20.4\nv20.20.2' \
        'Pre-installed PostgreSQL versions' '14.13' \
        'Pre-installed Ruby versions' 'ruby-2.7.8\nruby-3.3.5'
    fold_end system_info
    echo
}

clone='git clone --depth=50 --branch=main https://github.com/example/shop.git example/shop'

# job TOOL/CASE: a job whose script shows that capture.
job() {
    local command code
    command=$(capture_field "$1" command)
    code=$(capture_field "$1" exit_code)
    set_up
    fold_start git.checkout
    timed checkout "$clone" <<<"Cloning into 'example/shop'..."
    printf '$ cd example/shop\n$ git checkout -qf %s\n' "$sha"
    fold_end git.checkout
    echo
    heading 'Setting environment variables from .travis.yml'
    printf '$ export SHOP_ENV=test\n\n'
    timed setup 'source ~/virtualenv/python3.11/bin/activate' </dev/null
    printf '$ python --version\nPython 3.11.7\n'
    fold_start install
    timed install 'npm install' <"$CAPTURES/npm/install-pass.txt"
    fold_end install
    timed script "$command" <"$CAPTURES/$1.txt"
    if ((code)); then
        red "The command \"$command\" exited with $code."
    else
        green "The command \"$command\" exited with 0."
    fi
    printf '\n\nDone. Your build exited with %d.\n' $((code != 0))
}

cannot_start() {
    local attempt
    set_up
    fold_start git.checkout
    timed checkout "$clone" < <(
        for attempt in 2 3 last; do
            echo "Cloning into 'example/shop'..."
            echo 'warning: Could not find remote branch main to clone.'
            echo 'fatal: Remote branch main not found in upstream origin'
            echo
            if [[ $attempt == last ]]; then
                red "The command \"eval $clone \" failed 3 times."
            else
                red "The command \"eval $clone \" failed. Retrying, $attempt of 3."
            fi
            echo
        done
    )
    red "The command \"$clone\" failed and exited with 128 during ."
    printf '\nYour build has been stopped.\n'
}

# The exit code recorded is the job's result, not the log fetcher's.
job pytest/pass-verbose | crlf | record travis/pass 'travis logs' 0 docs
job pytest/failures | crlf | record travis/fail 'travis logs' 1 docs
cannot_start | crlf | record travis/cannot-start 'travis logs' 1 docs
