#!/usr/bin/env bash
# Captures long outputs about squeeze's own repository at a fixed commit, for the questions.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

git clone --quiet "$SCRIPTS/../.." "$WORK/squeeze"
cd "$WORK/squeeze"
git checkout --quiet "$(git log -1 --format=%H --grep='^Add squeeze doctor$')"
git log -1 --format='Dev <dev@example.com> <%ae>' >"$WORK/mailmap"
git config mailmap.file "$WORK/mailmap"

version "$(git --version | cut -d' ' -f1,3)"
capture git/long-log 'git log -n 45 HEAD~12'
capture git/long-oneline 'git log --oneline --no-decorate'
capture git/long-files 'git ls-files runtime'
version "$(rg --version | sed -n 1p)"
capture rg/limits 'rg -n --sort path "const MAX_" runtime compiler'
capture rg/environment 'rg -n --sort path "env::|_HOME|_URL" runtime/cli/src runtime/settings/src'
version "$(cargo --version | cut -d' ' -f1,2)"
capture cargo/tree 'cargo tree --offline -p squeeze-proxy -e normal --depth 3'
version "$(cat --version | sed -n 1p)"
capture cat/proxy-page 'cat docs/proxy.md'
capture cat/setup-page 'cat docs/setup.md'
capture cat/store-source 'cat runtime/engine/src/store/disk.rs'
capture cat/ledger-source 'cat runtime/proxy/src/history/ledger.rs'
capture cat/agents-source 'cat e2e/wrapped.py'
