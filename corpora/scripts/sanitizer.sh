#!/usr/bin/env bash
# Captures the sanitizers of GCC (Debian: gcc).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(gcc --version | sed -n 1p)"
project shop
put cart.c <<'EOF'
#include <limits.h>
#include <stdlib.h>

static int total(int *prices, int count) {
    int sum = 0;
    for (int i = 0; i <= count; i++) sum += prices[i];
    return sum;
}

int main(int argc, char **argv) {
    int *prices = calloc(4, sizeof *prices);
    if (argc == 1) return total(prices, 4);
    prices = NULL;
    return INT_MAX - 1 + argc == 0 * **argv;
}
EOF
gcc -g -fsanitize=address,undefined cart.c -o cart
capture sanitizer/heap-overflow ./cart
capture sanitizer/leak './cart leak'
