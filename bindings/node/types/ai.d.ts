/** Middleware for the Vercel AI SDK. */

import type { Tool, ToolSet } from "ai" with { "resolution-mode": "import" };
import type { Budget, Fidelity } from "./index.js";

export interface SqueezeToolsOptions<Name extends string = string> {
  /** The most tokens in a log or in JSON. By default, as the settings say. */
  budget?: Budget | undefined;
  /** How much may go without a budget forcing it. By default, as the settings say. */
  fidelity?: Fidelity | undefined;
  /** The name of the expand tool, which the markers use. By default, `squeeze_expand`. */
  expandTool?: Name | undefined;
  /** Tools whose results are only masked, such as a file reader that no rule knows. */
  verbatim?: readonly string[] | undefined;
}

/** What a model gives the expand tool. */
export interface ExpandInput {
  id: string;
  lines?: string;
  bytes?: string;
  grep?: string;
  context?: number;
  query?: string;
  pointer?: string;
}

/**
 * Copies of `tools` whose results are masked and shrunk for the model, and a tool that gives the
 * rest back. A call that would save a placeholder or a marker is refused.
 *
 * Your program still gets each result whole. It is masked, unless the tool has a `toModelOutput`.
 * Pass the same tools to `convertToModelMessages`, so that a saved chat is shrunk too.
 */
export function squeezeTools<Tools extends ToolSet, Name extends string = "squeeze_expand">(
  tools: Tools,
  options?: SqueezeToolsOptions<Name>,
): Tools & Record<Name, Tool<ExpandInput, string>>;
