#!/usr/bin/env bash
# Captures javac and uncaught exceptions (Debian: default-jdk-headless and junit4).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=java-demo.sh
source "$SCRIPTS/java-demo.sh"

version "$(javac -version)"
project shop
java_sources
put src/main/java/shop/Main.java <<'EOF'
package shop;

public class Main {
    public static void main(String[] args) {
        System.out.println(java.util.stream.Stream.of(args).mapToInt(Cart::parse).sum());
    }
}
EOF
javac -d out src/main/java/shop/*.java
capture java/exception 'java -cp out shop.Main 5 19.99'
capture java/no-main-class 'java -cp out shop.Server'
java_compile_errors
capture java/javac-errors 'javac -d out src/main/java/shop/*.java'
