#!/usr/bin/env bash
# Captures a configure script (Debian: autoconf).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(autoconf --version | head -1)"
project shop
put configure.ac <<'EOF'
AC_INIT([shop], [1.0])
AC_PROG_CC
AC_CHECK_HEADERS([fcntl.h limits.h windows.h])
AC_CHECK_FUNCS([strerror strdup error_at_line getcwd memmove memset mkdir realpath setenv strchr strtol])
AC_ARG_WITH([money], [], [AC_CHECK_LIB([money], [round_cents], [], [AC_MSG_ERROR([libmoney is required])])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
EOF
touch Makefile.in
autoconf
capture configure/pass './configure'
capture configure/missing-library './configure --with-money'
capture configure/no-compiler './configure CC=gcc-4.8'
