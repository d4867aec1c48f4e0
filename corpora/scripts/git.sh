#!/usr/bin/env bash
# Captures git status, log and diff. Needs locale sources and git with translations.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# Builds installed by hand often lack translations; prefer the system's.
export PATH=/usr/bin:$PATH GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
version "git $(git --version | cut -d' ' -f3)"

stamp=1767261600
commit() {
    stamp=$((stamp + 20000))
    git add -A
    GIT_AUTHOR_DATE="$stamp +0000" GIT_COMMITTER_DATE="$stamp +0000" git commit -q "$@"
}

project notes
capture git/not-a-repository 'git status'

git init -q --bare -b main "$WORK/shop.git"
project shop
git init -q -b main
printf '# shop\n\nA small shop.\n' >README.md
printf '@echo off\r\nset PORT=8000\r\npython -m shop\r\n' >run.bat
printf '0.1.0' >VERSION
printf 'Prices are in cents.\nTotals include tax.\n' | put docs/prices.md
modules=(accounts cart coupons invoices orders payments shipping stock)
for verb in load validate save export; do
    for module in "${modules[@]}"; do
        mkdir -p src tests
        printf 'def %s_%s(store, key):\n    record = store.get("%s", key)\n    if record is None:\n        raise KeyError(key)\n    return record.%s()\n\n\n' \
            "$verb" "$module" "$module" "$verb" >>"src/$module.py"
        printf 'def test_%s(store):\n    assert %s_%s(store, 1)\n\n\n' "$verb" "$verb" "$module" >>"tests/test_$module.py"
        if [[ $verb == validate || $module == cart ]]; then
            commit -m "Add $verb for $module" -m "Callers read the store directly and failed on a missing record.
Raise KeyError in one place instead."
        else
            commit -m "Add $verb for $module"
        fi
    done
done
git switch -q -c faster-cart HEAD~2
sed -i '2s/store.get/store.cached/' src/cart.py
commit -m 'Cache cart reads'
git switch -q main
git merge -q --no-ff --no-commit faster-cart 2>/dev/null
commit -m "Merge branch 'faster-cart'"
git remote add origin "$WORK/shop.git"
git push -q -u origin main

capture git/status-clean 'git status'
capture git/log 'git log'
capture git/log-oneline 'git log --oneline'
capture git/log-stat 'git log --stat -n 20'
capture git/log-patch 'git log -p -n 10'
capture git/log-bad-revision 'git log release-2.0'
capture git/diff-bad-revision 'git diff main..release-2.0'

echo 'Run it with python -m shop.' >>README.md
commit -m 'Say how to run the shop'
echo 'Refunds are negative.' >>docs/prices.md
commit -m 'Describe refunds'

git mv src/stock.py src/inventory.py
sed -i '1s/load_stock/load_inventory/' src/inventory.py
printf 'RATE = 20\n\n\ndef tax(cents):\n    return cents * RATE // 100\n' >src/tax.py
sed -i 's/raise KeyError(key)/raise LookupError(f"no order {key}")/' src/orders.py
git add -A
git rm -q tests/test_coupons.py
sed -i '2s/, key)/, str(key))/' src/orders.py
sed -i '5s/$/   /; 19s/save()/save(force=True)/' src/cart.py
sed -i 's/8000/8080/' run.bat
printf '0.2.0' >VERSION
rm docs/prices.md
touch notes.txt tests/test_tax.py 'release plan.md'
put scripts/seed.py </dev/null
capture git/status-changes 'git status'
capture git/status-short 'git status --short --branch'
capture git/diff 'git diff HEAD'
capture git/diff-stat 'git diff --stat HEAD'
make_locale it_IT
capture git/status-italian 'LANG=it_IT.UTF-8 git status'
unset LOCPATH

commit -m 'Add tax'
git switch -q -c new-port origin/main
sed -i 's/8000/9000/' run.bat
printf '0.1.1' >VERSION
echo 'Tax is rounded down.' >>docs/prices.md
echo '# Amounts are in cents.' >>src/payments.py
commit -m 'Move to port 9000'
git switch -q main
git merge new-port >/dev/null || true
capture git/status-conflict 'git status'
