#!/usr/bin/env bash
# Writes samples in the format of Pester, PowerShell's test runner.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'Pester 5'
passing() {
    printf 'Starting discovery in 1 files.\nRunning tests.\nDescribing Cart\n'
    for n in {1..30}; do echo "  [+] totals a basket of $n items 3ms (2ms|1ms)"; done
}
command='pwsh -c Invoke-Pester -Output Detailed -CI'
record pester/pass "$command" 0 docs <<EOF
$(passing)
Tests completed in 412ms
Tests Passed: 30, Failed: 0, Skipped: 0 NotRun: 0
EOF
record pester/failure "$command" 1 docs <<EOF
$(passing)
  [-] rounds half up 21ms (19ms|2ms)
   Expected 1000, but got 999.
   at Get-Half 1999 | Should -Be 1000, /home/dev/shop/Cart.Tests.ps1:14
   at <ScriptBlock>, /home/dev/shop/Cart.Tests.ps1:14
Tests completed in 440ms
Tests Passed: 30, Failed: 1, Skipped: 0 NotRun: 0
EOF
