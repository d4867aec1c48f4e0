// Reading an original for a person.

import type { Program } from "./locate";
import type { Lines } from "./markers";
import { MAX_OUTPUT_MIB, TooLarge, print } from "./run";

/** The original or those lines of it, without colour codes, and with the lines that markers count. */
export async function readOriginal(program: Program, id: string, lines?: Lines): Promise<string> {
  const selection = lines ? [`--lines=${lines.first}-${lines.last}`] : [];
  try {
    // What a person reads costs no tokens, so it must not count against the savings.
    const text = await print(program, ["expand", ...selection, "--", id], {
      env: { SQUEEZE_STATS: "false" },
    });
    // An editor would start a line at a lone carriage return.
    // eslint-disable-next-line no-control-regex
    return text.replace(/\x1b\[[0-9;:]*[mK]/g, "").replace(/\r(?!\n)/g, "␍");
  } catch (error) {
    if (error instanceof TooLarge) {
      error.message = `${id} is too large to open, at over ${MAX_OUTPUT_MIB} MiB. Run \`squeeze expand ${id} > FILE\``;
    }
    throw error;
  }
}
