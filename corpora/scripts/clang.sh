#!/usr/bin/env bash
# Captures Clang (Debian: clang).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(clang --version | head -1)"
project shop
put cart.c <<'EOF'
#include <stdio.h>

struct cart { int items; };

int total(struct cart *cart) {
    printf("%s\n", cart->items);
    return cart->cents + tax;
}
EOF
capture clang/errors 'clang -Wall -c cart.c'
