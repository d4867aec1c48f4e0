#!/usr/bin/env bash
# Writes samples in the formats of xcodebuild and XCTest, which need macOS.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'Xcode 15'
compile() {
    cat <<EOF
CompileSwift normal arm64 /Users/dev/Shop/$1.swift (in target 'Shop' from project 'Shop')
    cd /Users/dev/Shop
    /Applications/Xcode.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain/usr/bin/swift-frontend -c -primary-file /Users/dev/Shop/$1.swift

EOF
}
passing() {
    compile Cart
    echo "Test Suite 'CartTests' started at 2026-01-01 10:00:00.000."
    for n in {1..20}; do
        echo "Test Case '-[ShopTests.CartTests testBasket$n]' started."
        echo "Test Case '-[ShopTests.CartTests testBasket$n]' passed (0.001 seconds)."
    done
}
record xcodebuild/test-pass 'xcodebuild test -scheme Shop' 0 docs <<EOF
$(passing)
Test Suite 'CartTests' passed at 2026-01-01 10:00:00.040.
	 Executed 20 tests, with 0 failures (0 unexpected) in 0.020 (0.040) seconds
** TEST SUCCEEDED **
EOF
record xcodebuild/test-failure 'xcodebuild test -scheme Shop' 65 docs <<EOF
$(passing)
Test Case '-[ShopTests.CartTests testRounding]' started.
/Users/dev/Shop/CartTests.swift:31: error: -[ShopTests.CartTests testRounding] : XCTAssertEqual failed: ("999") is not equal to ("1000")
Test Case '-[ShopTests.CartTests testRounding]' failed (0.004 seconds).
Test Suite 'CartTests' failed at 2026-01-01 10:00:00.044.
	 Executed 21 tests, with 1 failure (0 unexpected) in 0.024 (0.044) seconds
** TEST FAILED **
EOF
record xcodebuild/compile-error 'xcodebuild -scheme Shop' 65 docs <<EOF
$(compile Cart)

/Users/dev/Shop/Cart.swift:7:22: error: cannot find 'rate' in scope

** BUILD FAILED **

The following build commands failed:
	CompileSwift normal arm64 /Users/dev/Shop/Cart.swift (in target 'Shop' from project 'Shop')
(1 failure)
EOF
