/**
 * Shrinks tool output for coding agents, and gives back what it left out.
 *
 * The settings, rules and store are those of the `squeeze` command. A wrong type or an unknown
 * option throws a `TypeError` with the code `ERR_INVALID_ARG_TYPE`. A bad value, or a part that the
 * original lacks, throws a `RangeError` with the code `ERR_INVALID_ARG_VALUE`.
 */

/// <reference types="node" />

export type Kind = "log" | "json" | "code" | "diff" | "prose" | "listing";
export type Fidelity = "lossless" | "balanced" | "aggressive";
export type Budget = number | "none" | "auto";
/** `7`, `[7, 40]`, or as in a marker, `"7-40"` or `"7-"`. It counts from 1 and includes its end. */
export type Range = number | readonly [first: number, last: number] | string;

export interface CompressOptions {
  /** What it is. By default the command decides, and then the content. */
  kind?: Kind | undefined;
  /** How much may go without a budget forcing it. By default, as the settings say. */
  fidelity?: Fidelity | undefined;
  /** The most o200k_base tokens, markers included. By default, as the settings say. */
  budget?: Budget | undefined;
  /** What the reader is looking for. */
  query?: string | undefined;
  /** The shell command that printed it, which selects rules. */
  command?: string | undefined;
  /** How that command exited. */
  exitCode?: number | null | undefined;
}

export interface Selection {
  /** Only these lines: a range, or several as in `"2-9,40"` or `[[2, 9], [40, 40]]`. */
  lines?: Range | readonly Exclude<Range, number>[] | undefined;
  /** Only these bytes. */
  byteRange?: Range | undefined;
  /** Only the lines that match this regular expression, in Rust's syntax, with their numbers. */
  grep?: string | undefined;
  /** So many lines on each side of a match too. */
  context?: number | undefined;
  /** Only the JSON at this pointer: `/items/7/name`, or `/items/3-99` for a range. */
  pointer?: string | undefined;
}

export interface ExpandOptions extends Selection {
  /** Only the lines that answer this, of those that the other options select. */
  query?: string | undefined;
}

/** The versioned form of a handle, which the Python and Rust libraries read too. */
export interface SavedHandle {
  version: number;
  id: string;
}

/** Names a stored original, and holds none of it. It outlives the process. */
export class Handle {
  constructor(id: string);
  /** The id that the markers name, and that `squeeze expand` takes. */
  readonly id: string;
  /** What `JSON.stringify` saves. */
  toJSON(): SavedHandle;
  /** Reads what `JSON.stringify` or `toJSON` gave. */
  static fromJSON(saved: string | SavedHandle): Handle;
}

/** A handle, its saved form, the id in a marker, or a start of that id which no other has. */
export type Original = Handle | SavedHandle | string;

export interface Compressed {
  /** What was kept, and the markers. */
  text: string;
  /** The way back to the masked original; `null` if nothing was left out. */
  handle: Handle | null;
}

/**
 * Masks secrets in `content` and shrinks it. If the original cannot be stored, nothing is left out,
 * and a process warning named `SqueezeWarning` says why.
 *
 * @param content Text, bytes, or anything that `JSON.stringify` takes.
 */
export function compress(content: unknown, options?: CompressOptions): Compressed;
/** As {@link compress}, off the event loop. */
export function compressAsync(content: unknown, options?: CompressOptions): Promise<Compressed>;

/** The masked original, or part of it. Bytes that are not UTF-8 become U+FFFD. */
export function expand(handle: Original, options?: ExpandOptions): string;
/** As {@link expand}, off the event loop. */
export function expandAsync(handle: Original, options?: ExpandOptions): Promise<string>;

/** As {@link expand}, but byte for byte, and so with no query. */
export function expandBytes(handle: Original, options?: Selection): Buffer;
/** As {@link expandBytes}, off the event loop. */
export function expandBytesAsync(handle: Original, options?: Selection): Promise<Buffer>;

/** The base of squeeze's own errors. Itself, with `ERR_SQUEEZE_INTERNAL`, it reports a bug. */
export class SqueezeError extends Error {
  readonly code: string;
}
/** A setting or a rule file is not valid. */
export class SettingsError extends SqueezeError {
  readonly code: "ERR_SQUEEZE_SETTINGS";
}
/** The original has expired, or was stored elsewhere. */
export class UnknownIdError extends SqueezeError {
  readonly code: "ERR_SQUEEZE_UNKNOWN_ID";
}
/** The original is damaged, or cannot be read. */
export class StoreError extends SqueezeError {
  readonly code: "ERR_SQUEEZE_STORE";
}
