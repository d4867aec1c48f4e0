# shellcheck shell=bash
# The Java project that the Maven and Gradle scripts build.

java_sources() {
    put src/main/java/shop/Cart.java <<'EOF'
package shop;

public class Cart {
    public static int discount(int cents, int percent) { return cents * (100 - percent) / 100; }

    public static int parse(String price) {
        try {
            return Integer.parseInt(price);
        } catch (NumberFormatException e) {
            throw new IllegalStateException("bad price list", e);
        }
    }
}
EOF
    local name
    for name in Accounts Baskets Catalog Coupons Emails Invoices Orders Payments Refunds Stock; do
        put "src/test/java/shop/${name}Test.java" <<EOF
package shop;

public class ${name}Test {
    @org.junit.Test public void total() { org.junit.Assert.assertEquals(5, Cart.discount(5, 0)); }
}
EOF
    done
}

java_failing_tests() {
    put src/test/java/shop/CartTest.java <<'EOF'
package shop;

import static org.junit.Assert.assertEquals;

public class CartTest {
    @org.junit.Test public void roundsHalfUp() { assertEquals(1000, Cart.discount(1999, 50)); }
    @org.junit.Test public void parsesPrice() { assertEquals(1999, Cart.parse("19.99")); }
}
EOF
}

java_compile_errors() {
    put src/main/java/shop/Report.java <<'EOF'
package shop;

public class Report {
    String total() { return Cart.discount(100, 10); }
    int tax() { return Cart.vat(100); }
}
EOF
}
