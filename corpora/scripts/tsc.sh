#!/usr/bin/env bash
# Captures the TypeScript compiler (npm: typescript).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"
# shellcheck source=js-demo.sh
source "$SCRIPTS/js-demo.sh"

storefront typescript@5
package_version typescript
echo '{"compilerOptions": {"strict": true, "noEmit": true, "types": [], "lib": ["es2020"], "skipLibCheck": true}, "include": ["src"]}' >tsconfig.json
echo 'export interface Order { id: number; lines: { cents: number }[] }' >src/order.ts
capture tsc/pass 'npx tsc --build --verbose'
put src/checkout.ts <<'EOF'
import { Order } from "./order";
import { tax } from "./taxes";

const draft = { id: 1, lines: [{ cents: "100" }] };
export const order: Order = draft;
export const empty: Order = { id: 2 };
export function total(orders) {
  return order.totl + tax;
}
EOF
capture tsc/errors 'npx tsc --noEmit'
capture tsc/pretty 'npx tsc --pretty'
capture tsc/no-project 'npx tsc -p tsconfig.build.json'
