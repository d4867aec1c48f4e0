#!/usr/bin/env bash
# Samples of Karma (npm: karma), written after its format: it needs a browser.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "karma 6"
browser='Chrome Headless 120.0.6099.109 (Linux x86_64)'

start() {
    local stamp='14 03 2024 10:15:02.118:INFO'
    echo "$stamp [karma-server]: Karma v6.4.2 server started at http://localhost:9876/"
    echo "$stamp [launcher]: Launching browsers ChromeHeadless with concurrency unlimited"
    echo "$stamp [launcher]: Starting browser ChromeHeadless"
    echo "$stamp [$browser]: Connected on socket aaaaaaaaaaaaaaaaAAAB with id 1000"
    for count in {0..29}; do
        echo "$browser: Executed $count of 30 SUCCESS (0 secs / 0.$((100 + count)) secs)"
    done
}

record karma/pass 'npx karma start --single-run' 0 docs <<EOF
$(start)
$browser: Executed 30 of 30 SUCCESS (0.21 secs / 0.13 secs)
TOTAL: 30 SUCCESS
EOF

record karma/failure 'npx karma start --single-run' 1 docs <<EOF
$(start)
$browser cart rounds half up FAILED
	Expected 999 to be 1000.
	    at <Jasmine>
	    at UserContext.<anonymous> (test/cart.spec.js:9:37)
	    at <Jasmine>
$browser: Executed 30 of 30 (1 FAILED) (0.21 secs / 0.13 secs)
TOTAL: 1 FAILED, 29 SUCCESS
EOF
