#!/usr/bin/env bash
# Writes samples in the shapes that gh prints to a pipe. They are not captures: gh needs GitHub.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'gh 2'
runs=https://github.com/example/shop/actions/runs

printf "%s\t%s\t%s\t$runs/4100/job/%s\t\n" \
    'test (windows)' fail 3m2s 901 build pass 1m4s 902 docs pass 41s 903 lint pass 22s 904 \
    'test (linux)' pass 2m10s 905 'test (macos)' pass 2m48s 906 deploy skipping 0 907 |
    record gh/pr-checks 'gh pr checks 12' 1 docs

printf 'completed\t%s\t%s\tCI\tmain\tpush\t%s\t3m2s\t2026-01-01T10:00:00Z\n' \
    failure 'Round discounts up' 4100 success 'Add tax' 4099 success 'Describe refunds' 4098 success 'Cache cart reads' 4097 |
    record gh/run-list 'gh run list' 0 docs

printf '%s\tOPEN\t%s\t%s\t2026-01-01T10:00:00Z\n' \
    11 'Discounts round down' bug 9 'Checkout fails in pounds' bug 7 'Export orders as CSV' enhancement \
    4 'Describe how refunds are stored' documentation 3 'Reserve stock at checkout' enhancement |
    record gh/issue-list 'gh issue list' 0 docs

{
    printf '%s:\t%s\n' title 'Round discounts up' state OPEN author dev labels bug assignees '' reviewers '' \
        projects '' milestone '' number 12 url https://github.com/example/shop/pull/12 additions 4 deletions 1
    printf -- '--\nHalf of 19.99 came to 9.99, and the invoice said 10.00.\n\nRound half up in both places.\n'
} | record gh/pr-view 'gh pr view 12' 0 docs

record gh/run-view 'gh run view 4100 --exit-status' 1 docs <<EOF

X main CI · 4100
Triggered via push about 5 minutes ago

JOBS
✓ lint in 22s (ID 904)
X test (windows) in 3m2s (ID 901)
  ✓ Set up job
  ✓ Run actions/checkout@v4
  ✓ Run actions/setup-python@v5
  ✓ Run actions/cache@v4
  ✓ Install dependencies
  X Run tests
  - Upload coverage
  ✓ Complete job

ANNOTATIONS
X Process completed with exit code 1.
test (windows): .github#31

To see what failed, try: gh run view 4100 --log-failed
View this run on GitHub: $runs/4100
EOF
