#!/usr/bin/env bash
# Writes GitHub Actions job logs: the runner's lines are imitated, the tool output
# is real. Run cargo.sh first.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'actions runner 2.329.0'
sha=3f1c9a7be2d84c60a5f7d1e09b8c4a2d6e5f7081
dir=/home/runner/work/ledger/ledger

stamp() {
    perl -C0 -pe '
        $t += 31337 + ($. * 7919 * 613) % 900000;
        printf "2026-01-01T10:%02d:%02d.%07dZ ", $t / 6e8, $t / 1e7 % 60, $t % 1e7;
    '
}

git_command() { echo "[command]/usr/bin/git $*"; }

set_up() {
    cat <<'EOF'
Current runner version: '2.329.0'
##[group]Operating System
Ubuntu
24.04.3
LTS
##[endgroup]
##[group]Runner Image
Image: ubuntu-24.04
Version: 20251215.174.1
Included Software: https://github.com/actions/runner-images/blob/ubuntu24/20251215.174/images/ubuntu/Ubuntu2404-Readme.md
Image Release: https://github.com/actions/runner-images/releases/tag/ubuntu24%2F20251215.174
##[endgroup]
##[group]GITHUB_TOKEN Permissions
Contents: read
Metadata: read
Packages: read
##[endgroup]
Secret source: Actions
Prepare workflow directory
Prepare all required actions
Getting action download info
EOF
}

git_config() {
    git_command version
    echo 'git version 2.52.0'
    echo "Temporarily overriding HOME='/home/runner/work/_temp/5b0e7c1a-92d4-4f6b-8a31-c7d2e90f4b68' before making global git config changes"
    echo 'Adding repository directory to the temporary git global config as a safe directory'
    git_command config --global --add safe.directory "$dir"
}

checkout() {
    cat <<EOF
Download action repository 'actions/checkout@v4' (SHA:8d2e4b6a1c3f5e7092b4d6f8a0c1e3579bdf2468)
Complete job name: test
##[group]Run actions/checkout@v4
with:
  repository: example/ledger
  token: ***
  ssh-strict: true
  ssh-user: git
  persist-credentials: true
  clean: true
  sparse-checkout-cone-mode: true
  fetch-depth: 1
  fetch-tags: false
  show-progress: true
  lfs: false
  submodules: false
  set-safe-directory: true
##[endgroup]
Syncing repository: example/ledger
##[group]Getting Git version info
Working directory is '$dir'
$(git_config)
##[endgroup]
Deleting the contents of '$dir'
##[group]Initializing the repository
$(git_command init "$dir")
Initialized empty Git repository in $dir/.git/
$(git_command remote add origin https://github.com/example/ledger)
##[endgroup]
##[group]Disabling automatic garbage collection
$(git_command config --local gc.auto 0)
##[endgroup]
##[group]Setting up auth
$(git_command config --local --name-only --get-regexp 'core\.sshCommand')
$(git_command config --local http.https://github.com/.extraheader 'AUTHORIZATION: basic ***')
##[endgroup]
##[group]Fetching the repository
$(git_command -c protocol.version=2 fetch --no-tags --prune --no-recurse-submodules --depth=1 origin "+$sha:refs/remotes/origin/main")
From https://github.com/example/ledger
 * [new ref]         $sha -> origin/main
##[endgroup]
##[group]Determining the checkout info
##[endgroup]
##[group]Checking out the ref
$(git_command checkout --progress --force -B main refs/remotes/origin/main)
Switched to a new branch 'main'
branch 'main' set up to track 'origin/main'.
##[endgroup]
$(git_command log -1 --format=%H)
$sha
EOF
}

# step TOOL/CASE: a `run` step that shows that capture.
step() {
    local command code
    command=$(capture_field "$1" command)
    code=$(capture_field "$1" exit_code)
    printf '##[group]Run %s\n\e[36;1m%s\e[0m\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n' "$command" "$command"
    cat "$CAPTURES/$1.txt"
    if ((code)); then echo "##[error]Process completed with exit code $code."; fi
}

job() {
    local name
    set_up
    checkout
    for name in "$@"; do step "$name"; done
    echo 'Post job cleanup.'
    git_config
    git_command config --local --name-only --get-regexp 'core\.sshCommand'
    git_command config --local --name-only --get-regexp 'http\.https\:\/\/github\.com\/\.extraheader'
    echo 'http.https://github.com/.extraheader'
    git_command config --local --unset-all http.https://github.com/.extraheader
    echo 'Cleaning up orphan processes'
}

# The exit code recorded is the job's result, not the log fetcher's.
fetch='gh api repos/example/ledger/actions/jobs/1001/logs'
job cargo/build-pass cargo/test-pass | stamp | record github-actions/pass "$fetch" 0 docs
job cargo/build-pass cargo/test-several-failures | stamp | record github-actions/fail "$fetch" 1 docs
{
    set_up
    echo "##[error]Unable to resolve action \`actions/checkout@v44\`, unable to find version \`v44\`"
} | stamp | record github-actions/cannot-start "$fetch" 1 docs
