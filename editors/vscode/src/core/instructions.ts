// Copilot's instructions, in a file of their own, so that no text of the user's is ever edited.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import * as path from "node:path";

/** The text that `squeeze setup --instructions` writes. */
const SHARED = path.join(__dirname, "../../assets/instructions.md");
const HEADING = '---\napplyTo: "**"\n---\n';
const TOOLS = `
## Finding code

- Ask the tool \`squeeze_context\` before you search and read whole files, and \`squeeze_map\` for an outline.
- The tool \`squeeze_expand\` does what \`squeeze expand\` does, without a terminal.
`;

export interface Installation {
  file: string;
  outcome: "written" | "present" | "different";
}

export async function instructions(): Promise<string> {
  return HEADING + (await readText(SHARED)) + TOOLS;
}

export async function installInstructions(folder: string): Promise<Installation> {
  const [file, text] = [
    path.join(folder, ".github/instructions/squeeze.instructions.md"),
    await instructions(),
  ];
  await mkdir(path.dirname(file), { recursive: true });
  try {
    await writeFile(file, text, { flag: "wx" });
    return { file, outcome: "written" };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") {
      throw error;
    }
  }
  const present = await readText(file);
  // The user may have narrowed `applyTo`, or added lines around ours.
  return { file, outcome: present.includes(text.slice(HEADING.length).trimEnd()) ? "present" : "different" };
}

async function readText(file: string): Promise<string> {
  const bytes = await readFile(file);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replaceAll("\r\n", "\n");
}
