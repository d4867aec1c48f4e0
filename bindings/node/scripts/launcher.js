#!/usr/bin/env node
"use strict";
// `bin/squeeze` on Windows, where a program's name must end in `.exe`.

const { spawnSync } = require("node:child_process");

// The console sends these to squeeze too, which decides when to end.
for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => {});

const { error, status } = spawnSync(`${__filename}.exe`, process.argv.slice(2), {
  stdio: "inherit",
});
if (error) throw error;
process.exitCode = status ?? 1;
