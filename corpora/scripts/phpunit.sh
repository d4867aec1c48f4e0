#!/usr/bin/env bash
# Captures PHPUnit and an uncaught PHP exception (Debian: phpunit).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(phpunit --version | cut -d' ' -f1,2 | head -1)"
project shop
put tests/TotalsTest.php <<'EOF'
<?php
class TotalsTest extends PHPUnit\Framework\TestCase
{
    public static function amounts() { return array_map(fn($n) => [$n], range(1, 150)); }

    /** @dataProvider amounts */
    public function testKeepsTotal($cents) { $this->assertSame($cents, array_sum([$cents])); }
}
EOF
capture phpunit/pass 'phpunit tests'
capture phpunit/pass-testdox 'phpunit --testdox tests'
put tests/CartTest.php <<'EOF'
<?php
class CartTest extends PHPUnit\Framework\TestCase
{
    public function testSummary() { $this->assertEquals(['total' => 1000], ['total' => 999]); }
    public function testAverage() { $this->assertSame(0, intdiv(100, count([]))); }
    public function testMigration() { $this->markTestSkipped('needs a database'); }
}
EOF
capture phpunit/failures 'phpunit --verbose tests'
capture phpunit/failures-testdox 'phpunit --testdox tests'
printf '<?php\nclass CartTest extends ShopTestCase {}\n' >tests/CartTest.php
capture phpunit/fatal-error 'phpunit tests'
