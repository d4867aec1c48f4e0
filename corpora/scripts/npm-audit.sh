#!/usr/bin/env bash
# Samples of audits (npm: npm, pnpm), written after the tools' formats: an audit needs the advisory service.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "npm 10"
record npm/audit 'npm audit' 1 docs <<'EOF'
# npm audit report

minimist  1.0.0 - 1.2.5
Severity: critical
Prototype Pollution in minimist - https://github.com/advisories/GHSA-xvch-5gv4-984h
fix available via `npm audit fix --force`
Will install minimist@1.2.8, which is outside the stated dependency range
node_modules/minimist

qs  6.7.0 - 6.7.2
Severity: high
qs vulnerable to Prototype Pollution - https://github.com/advisories/GHSA-hrpp-h998-j3pp
fix available via `npm audit fix`
node_modules/qs
  body-parser  1.19.0
  Depends on vulnerable versions of qs
  node_modules/body-parser

3 vulnerabilities (2 high, 1 critical)

To address issues that do not require attention, run:
  npm audit fix

To address all issues, run:
  npm audit fix --force
EOF

version "pnpm 9"
record pnpm/audit 'pnpm audit' 1 docs <<'EOF'
┌─────────────────────┬────────────────────────────────────────────────────────┐
│ critical            │ Prototype Pollution in minimist                        │
├─────────────────────┼────────────────────────────────────────────────────────┤
│ Package             │ minimist                                               │
├─────────────────────┼────────────────────────────────────────────────────────┤
│ Vulnerable versions │ >=1.0.0 <1.2.6                                         │
├─────────────────────┼────────────────────────────────────────────────────────┤
│ Patched versions    │ >=1.2.6                                                │
├─────────────────────┼────────────────────────────────────────────────────────┤
│ Paths               │ . > minimist@1.2.0                                     │
└─────────────────────┴────────────────────────────────────────────────────────┘
1 vulnerabilities found
Severity: 1 critical
EOF
