#!/usr/bin/env bash
# Captures ls. Needs locale sources and the coreutils translations.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2012 # Not a listing.
version "ls (GNU coreutils) $(ls --version | awk 'NR == 1 { print $NF }')"
make_locale de_DE

project Dokumente
i=0
for name in Angebot Bericht Größen 'Neue Preise' Prüfung Rechnung Übersicht Vertrag; do
    for suffix in csv md odt pdf txt; do
        i=$((i + 1))
        head -c $((i * i * 317)) /dev/zero >"$name.$suffix"
        touch -d "$((i * 9)) days ago $((i * 37)) minutes ago" "$name.$suffix"
    done
done
capture ls/long-german 'LANG=de_DE.UTF-8 ls -l'
