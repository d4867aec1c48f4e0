#!/usr/bin/env bash
# Captures go test, build and vet (Debian: golang-go).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export GOPROXY=off CGO_ENABLED=0
version "$(go version)"
hide_path "$(go env GOROOT)" /usr/local/go
project shop
printf 'module example.com/shop\n\ngo 1.19\n' >go.mod
put cart/cart.go <<'EOF'
package cart

func Discount(cents, percent int) int { return cents * (100 - percent) / 100 }

func Last(items []int) int { return items[len(items)-1] }
EOF
put main.go <<'EOF'
package main

import "example.com/shop/cart"

func main() { println(cart.Last(nil)) }
EOF
put cart/pass_test.go <<'EOF'
package cart

import (
	"fmt"
	"testing"
)

func TestNoDiscount(t *testing.T) {
	for i := 0; i < 40; i++ {
		t.Run(fmt.Sprint("cents=", i), func(t *testing.T) {
			if Discount(i, 0) != i {
				t.Fail()
			}
		})
	}
}

func TestMigration(t *testing.T) { t.Skip("needs a database") }
EOF
capture go/test-pass 'go test -v ./...'
capture go/run-panic 'go run .'
put cart/cart_test.go <<'EOF'
package cart

import "testing"

func TestDiscount(t *testing.T) {
	t.Run("rounds half up", func(t *testing.T) {
		if got := Discount(1999, 50); got != 1000 {
			t.Errorf("Discount(1999, 50):\n got: %d\nwant: 1000", got)
		}
	})
}
EOF
capture go/test-fail-verbose 'go test -v ./...'
printf '\nfunc TestLast(t *testing.T) { Last(nil) }\n' >>cart/cart_test.go
capture go/test-panic 'go test ./...'
put cart/report.go <<'EOF'
package cart

import "fmt"

func Report(name string, cents int) string {
	fmt.Printf("%d costs %d\n", name, cents)
	fmt.Println("total: %d", cents)
	cents = cents
	return fmt.Sprintf("%s: %d", name)
}
EOF
capture go/vet 'go vet ./...'
put cart/report.go <<'EOF'
package cart

import "os"

func Report(name string) int {
	unused := Discount(100)
	return name + currency
}
EOF
capture go/build-errors 'go build ./...'
capture go/test-build-failed 'go test ./...'
printf 'package cart\n\nimport _ "example.com/money"\n' >cart/report.go
capture go/missing-module 'go build ./...'
