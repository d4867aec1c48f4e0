// The total of `squeeze gain`, in a few words.

import type { Program } from "./locate";
import { print } from "./run";

interface Gain {
  total: { results: number; tokens_saved: number; estimated: boolean };
}

export interface Savings {
  short: string;
  long: string;
}

export async function readSavings(program: Program): Promise<Savings> {
  const { total } = JSON.parse(await print(program, ["gain", "--json"])) as Gain;
  if (total.results === 0) {
    return { short: "squeeze", long: "squeeze has recorded no savings yet." };
  }
  const verb = total.tokens_saved < 0 ? "added" : "saved";
  const tokens = (notation: "compact" | "standard") =>
    `${total.estimated ? "~" : ""}${Math.abs(total.tokens_saved).toLocaleString("en", { notation })} tokens`;
  const results = `${total.results.toLocaleString("en")} result${total.results === 1 ? "" : "s"}`;
  return {
    short: `${tokens("compact")} ${verb}`,
    long: `squeeze has ${verb} ${tokens("standard")} in ${results}.`,
  };
}
