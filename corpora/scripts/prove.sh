#!/usr/bin/env bash
# Captures Perl's test harness (Debian: perl).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(prove --version)"
project shop
for n in $(seq -w 30); do
    put "t/basket-$n.t" <<<'use Test::More; is(2 * 3, 6, "adds up"); done_testing;'
done
capture prove/pass 'prove t'
put t/discount.t <<'EOF'
use Test::More;
is(1, 1, "keeps the price");
is(int(1999 / 2), 1000, "rounds half up");
done_testing;
EOF
put t/refund.t <<<'use Test::More; use Shop::Refund; done_testing;'
capture prove/failures 'prove t'
capture prove/verbose 'prove -v t/discount.t'
capture prove/no-such-file 'prove t/missing.t'
