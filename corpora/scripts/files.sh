#!/usr/bin/env bash
# Captures searches and listings (Debian: grep, ripgrep, findutils, coreutils, tree, jq).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

project shop
for area in checkout catalog accounts; do
    for module in models views forms signals; do
        printf 'import logging\n\n\ndef total(prices):\n    subtotal = sum(prices)\n    return subtotal\n' | put "src/shop/$area/$module.py"
    done
done
printf 'total\n' >src/shop/notes-2024-01-draft.txt
version "$(grep --version | sed -n 1p)"
capture grep/hits 'grep -rn total src'
capture grep/no-numbers 'grep -r total src'
capture grep/context 'grep -rn -C1 "def total" src'
capture grep/files 'grep -rl total src'
capture grep/one-file 'grep -n -h total src/shop/*/*.py'
version "$(rg --version | sed -n 1p)"
capture rg/hits 'rg -n --sort path total src'
capture rg/bad-pattern 'rg "total(" src'
# shellcheck disable=SC2185 # Not a search.
version "$(find --version | sed -n 1p)"
capture find/files 'find . -type f'
capture find/missing 'find lib src -name "*.py"'
# shellcheck disable=SC2012 # Not a listing.
version "$(ls --version | sed -n 1p)"
capture ls/long 'ls -lanR src'
capture ls/glob 'ls src/shop/*/*.py'
version "$(tree --version | cut -d' ' -f1,2)"
capture tree/plain 'tree src'
version "$(jq --version)"
jq -n '[range(12) | {id: ., sku: "bolt-m\(.)", stock: {count: (. * 3), shelf: "A"}}]' >stock.json
capture jq/pretty 'jq . stock.json'
capture jq/raw "jq -r '.[] | \"\\(.sku) has \\(.stock.count) left on shelf \\(.stock.shelf)\"' stock.json"
capture jq/error "jq '.[].sku.name' stock.json"
