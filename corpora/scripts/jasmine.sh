#!/usr/bin/env bash
# Captures Jasmine (npm: jasmine).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront jasmine@5
package_version jasmine
passing_tests js "$COMMONJS"
capture jasmine/pass 'npx jasmine --seed=1 test/*.js'
SKIP=xit failing_tests js "$COMMONJS" expect
capture jasmine/failures 'npx jasmine --seed=1 test/*.js'
capture jasmine/no-config 'npx jasmine --config=jasmine.json'
