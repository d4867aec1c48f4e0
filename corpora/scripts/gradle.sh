#!/usr/bin/env bash
# Captures Gradle, offline (Debian: gradle and junit4).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=java-demo.sh
source "$SCRIPTS/java-demo.sh"

export GRADLE_USER_HOME=$WORK/.gradle GRADLE_OPTS='-Dorg.gradle.daemon=false -XX:TieredStopAtLevel=1'
version "$(gradle --version | grep '^Gradle')"
# Gradle 4 prints a compiler error straight after the name of its task.
hide_path ":compileJava$WORK" :compileJava/home/dev
project shop
put build.gradle <<'EOF'
apply plugin: 'java'
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
test.testLogging.events 'passed', 'failed', 'skipped'
EOF
java_sources
{
    echo 'package shop; public class TotalsTest {'
    printf '@org.junit.Test public void addsItem%d() {}\n' $(seq 50)
    echo '}'
} >src/test/java/shop/TotalsTest.java
capture gradle/pass 'gradle build --console=plain'
rm src/test/java/shop/TotalsTest.java
java_failing_tests
capture gradle/test-failures 'gradle test --console=plain'
java_compile_errors
capture gradle/compile-errors 'gradle build --console=plain'
capture gradle/unknown-task 'gradle deploy --console=plain'
