#!/usr/bin/env bash
# Captures gcc, g++, the linker and make (Debian: build-essential).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(gcc --version | head -1)"
project shop
put cart.c <<'EOF'
#include <stdio.h>

struct cart { int items; };

int total(struct cart *cart) {
    int unused;
    printf("%s\n", cart->items);
    return cart->cents + tax;
}
EOF
capture gcc/errors 'gcc -Wall -c cart.c'
sed -i 's/cart->cents + tax/0/' cart.c
capture gcc/warnings 'gcc -Wall -c cart.c'
echo '#include <money.h>' >money.c
capture gcc/missing-header 'gcc -c money.c'
put sort.cpp <<'EOF'
#include <algorithm>
#include <vector>

struct Item { int cents; };

void order(std::vector<Item> &items) { std::sort(items.begin(), items.end()); }
EOF
capture gcc/template-error 'g++ -c sort.cpp'
printf 'int tax(void), rate(void), fee(void);\nint main(void) { return tax() + rate() + fee(); }\n' >main.c
gcc -g -c main.c
capture gcc/undefined-reference 'gcc -o shop main.o'
capture gcc/missing-library 'gcc -o shop main.o -lmoney'

version "$(make --version | head -1)"
project shop
for module in accounts baskets catalog coupons emails invoices orders payments; do
    echo "int total(void) { return 0; }" | put "$module/$module.c"
    printf 'CFLAGS = -O2 -Wall\nall: %s.o\n' "$module" >"$module/Makefile"
done
# shellcheck disable=SC2016 # The variables are make's.
printf 'DIRS = $(wildcard */)\n.PHONY: $(DIRS)\nall: $(DIRS)\n$(DIRS):\n\t@$(MAKE) -C $@\n' >Makefile
capture make/pass 'make'
capture make/up-to-date 'make'
capture make/no-rule 'make deploy'
rm ./*/*.o
echo 'int total(void) { return cents; }' >orders/orders.c
capture make/compile-error 'make'
