#!/usr/bin/env bash
# Samples of Prisma (npm: prisma), written after its format: it downloads its engines from its own host.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "prisma 5"
record prisma/generate 'npx prisma generate' 0 docs <<'EOF'
Environment variables loaded from .env
Prisma schema loaded from prisma/schema.prisma

✔ Generated Prisma Client (v5.22.0) to ./node_modules/@prisma/client in 61ms

Start by importing your Prisma Client (See: https://pris.ly/d/importing-client)

Tip: Want to turn off tips and other hints? https://pris.ly/tip-4-nohints

┌─────────────────────────────────────────────────────────┐
│  Update available 5.22.0 -> 6.1.0                       │
│                                                         │
│  This is a major update - please follow the guide at    │
│  https://pris.ly/d/major-version-upgrade                │
│                                                         │
│  Run the following to update                            │
│    npm i --save-dev prisma@latest                       │
│    npm i @prisma/client@latest                          │
└─────────────────────────────────────────────────────────┘
EOF

record prisma/invalid-schema 'npx prisma validate' 1 docs <<'EOF'
Environment variables loaded from .env
Prisma schema loaded from prisma/schema.prisma

Error: Prisma schema validation - (validate wasm)
Error code: P1012
error: Type "Custmer" is neither a built-in type, nor refers to another model, custom type, or enum.
  -->  prisma/schema.prisma:14
   | 
13 |   id       Int @id
14 |   customer Custmer
   | 

Validation Error Count: 1
[Context: validate]

Prisma CLI Version : 5.22.0
EOF
