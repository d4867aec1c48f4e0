// Empties `out`, and copies in what the extension shares with the rest of the repository.

import { cpSync, rmSync } from "node:fs";

rmSync("out", { recursive: true, force: true });
cpSync("../../docs/rule.schema.json", "out/assets/rule.schema.json");
cpSync("../../runtime/agents/src/setup/templates/instructions.md", "out/assets/instructions.md");
cpSync("../../LICENSE", "LICENSE");
