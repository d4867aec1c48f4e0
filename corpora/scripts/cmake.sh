#!/usr/bin/env bash
# Captures CMake, Ninja, CTest and GoogleTest (Debian: cmake, ninja-build and libgtest-dev).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(cmake --version | head -1)"
project shop
put CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(shop C)
file(GLOB sources src/*.c)
add_library(shop ${sources})
enable_testing()
foreach(n RANGE 1 20)
  add_test(NAME total_${n} COMMAND true)
endforeach()
EOF
for module in accounts baskets catalog coupons emails invoices orders payments refunds stock; do
    echo "int $module(void) { return 0; }" | put "src/$module.c"
done
capture cmake/configure 'cmake -B build'
capture cmake/build 'cmake --build build'
capture ctest/pass 'ctest --test-dir build'
echo 'add_test(NAME price_list COMMAND cat data/prices.csv)' >>CMakeLists.txt
cmake -B build >/dev/null
capture ctest/failure 'ctest --test-dir build --output-on-failure'
capture ctest/no-tests 'ctest --no-tests=error'

cmake -G Ninja -B out >/dev/null
version "ninja $(ninja --version)"
capture ninja/pass 'ninja -C out'
touch src/*.c
echo 'int stock(void) { return count; }' >src/stock.c
capture ninja/compile-error 'ninja -C out'
capture ninja/unknown-target 'ninja -C out deploy'

version "$(cmake --version | head -1)"
capture cmake/build-error 'cmake --build build'
echo 'find_package(Money REQUIRED)' >>CMakeLists.txt
capture cmake/missing-package 'cmake -B build'

version "googletest $(dpkg-query -Wf '${Version}' libgtest-dev)"
{
    echo '#include <gtest/gtest.h>'
    echo 'TEST(Discount, RoundsHalfUp) { EXPECT_EQ(1999 * 50 / 100, 1000); }'
    for n in $(seq 20); do echo "TEST(Totals, Adds$n) { EXPECT_GT($n, 0); }"; done
} >cart_test.cc
g++ cart_test.cc -o cart_test -lgtest -lgtest_main
capture googletest/pass './cart_test --gtest_filter=Totals.*'
capture googletest/failure './cart_test'
