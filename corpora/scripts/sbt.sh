#!/usr/bin/env bash
# Writes samples in the formats of sbt and ScalaTest.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'sbt 1.10'
start() {
    echo '[info] welcome to sbt 1.10.1 (Debian Java 17.0.12)'
    echo '[info] loading project definition from /home/dev/shop/project'
    echo '[info] set current project to shop (in build file:/home/dev/shop/)'
    echo '[info] compiling 3 Scala sources to /home/dev/shop/target/scala-2.13/classes ...'
}
passing() {
    start
    echo '[info] CartSpec:'
    for n in {1..40}; do echo "[info] - should total a basket of $n items"; done
}
record sbt/test-pass 'sbt test' 0 docs <<EOF
$(passing)
[info] Tests: succeeded 40, failed 0, canceled 0, ignored 0, pending 0
[info] All tests passed.
[success] Total time: 6 s, completed Jan 1, 2026, 10:00:00 AM
EOF
record sbt/test-failure 'sbt test' 1 docs <<EOF
$(passing)
[info] - should round half up *** FAILED ***
[info]   999 did not equal 1000 (CartSpec.scala:21)
[info] Tests: succeeded 40, failed 1, canceled 0, ignored 0, pending 0
[info] *** 1 TEST FAILED ***
[error] Failed tests:
[error] 	shop.CartSpec
[error] (Test / test) sbt.TestsFailedException: Tests unsuccessful
[error] Total time: 6 s, completed Jan 1, 2026, 10:00:00 AM
EOF
record sbt/compile-error 'sbt compile' 1 docs <<EOF
$(start)
[error] /home/dev/shop/src/main/scala/Cart.scala:7:21: not found: value rate
[error]   def total = sum * rate
[error]                     ^
[error] one error found
[error] (Compile / compileIncremental) Compilation failed
EOF
