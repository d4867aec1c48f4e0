#!/usr/bin/env bash
# Captures the git commands that change a repository, with remotes in local folders (Debian: git).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export PATH=/usr/bin:$PATH GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_DATE='1767261600 +0000' GIT_COMMITTER_DATE='1767261600 +0000'
version "git $(git --version | cut -d' ' -f3)"
modules=(accounts cart coupons invoices orders payments shipping stock)
edit() {
    local module
    for module in "${modules[@]}"; do echo "$1 = '$module'" >>"src/$module.py"; done
    git add -A
}

git init -q --bare -b main "$WORK/shop.git"
project shop
git init -q -b main
git remote add origin "file://$WORK/shop.git"
mkdir src
edit NAME
capture git/commit 'git commit -m "Add modules"'
capture git/push 'git push --progress -u origin main'
capture git/show 'git show'
cd ..
capture git/clone "git clone --progress file://$WORK/shop.git copy"
capture git/clone-missing 'git clone shops.git'
cd shop
edit TABLE
git commit -qm 'Name the tables'
for module in "${modules[@]}"; do git branch "faster-$module"; done
git push -q --all
capture git/branch 'git branch -avv'
cd ../copy
capture git/fetch 'git fetch --progress'
capture git/pull 'git pull --ff-only'
capture git/checkout-detached 'git checkout HEAD~1'
git checkout -q main
git reset -q --hard HEAD~1
edit LABEL
capture git/checkout-dirty 'git checkout faster-cart'
git stash -q
capture git/stash-pop 'git stash pop'
git commit -qam 'Add labels'
capture git/push-rejected 'git push'
capture git/pull-diverged 'git pull'
capture git/merge-conflict 'git merge origin/main'
git merge --abort
capture git/rebase-conflict 'git rebase origin/main'
