#!/usr/bin/env bash
# Captures Automake's test harness (Debian: automake, make).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(automake --version | sed -n 1p)"
project shop
put configure.ac <<'EOF'
AC_INIT([shop], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
EOF
for name in basket-{01..60} discount; do
    put "tests/$name.sh" <<<'#!/bin/sh'
done
chmod +x tests/*
echo TESTS = tests/* >Makefile.am
{ autoreconf -i && ./configure; } &>/dev/null
capture automake/pass 'make check'
echo 'echo "half of 1999: expected 1000, got 999"; exit 1' >>tests/discount.sh
capture automake/failure 'make check VERBOSE=1'
