// Finding what leads to an original in a text. `Marker`, in the engine, defines the forms.

/** Lines of an original. They count from 1, and include both ends. */
export interface Lines {
  first: number;
  last: number;
}

export interface Target {
  id: string;
  lines?: Lines;
}

/** The part of a text, up to but without `end`, that leads to a target. */
export interface Link extends Target {
  start: number;
  end: number;
}

/** A marker, or the command as someone has copied it from one. */
const MENTION =
  /\[squeeze[ :][^[\]\n]{0,1024}[[\]]|\bsqueeze expand [0-9a-f]{12}\b(?: --lines \d+(?:-\d+)?)?/g;
const ID = /(?: expand|, id) ([0-9a-f]{12})\b(?:(?: --|, )lines (\d+)(?:-(\d+))?)?/d;
const GAP = /^\[squeeze (\d+)(?:-(\d+)| bytes \d+-\d+): /;
const CLOSING = /^\[squeeze: \d+ of (\d+) lines shown/;

/** Each id, and each gap whose result's closing marker gives it one, in the order of the text. */
export function findLinks(text: string): Link[] {
  const links: Link[] = [];
  // The result that a gap would belong to, and the last of its lines that the gap could name.
  let result: { id: string; last: number } | undefined;
  for (const { 0: mention, index } of [...text.matchAll(MENTION)].reverse()) {
    const [named, gap, closing] = [ID.exec(mention), linesOf(GAP.exec(mention), 1), CLOSING.exec(mention)];
    const [id, span] = [named?.[1], named?.indices?.[1]];
    if (id && span) {
      links.push({ id, lines: linesOf(named, 2) ?? gap, start: index + span[0], end: index + span[1] });
      result = closing ? { id, last: Number(closing[1]) } : result;
    } else if (gap && result && gap.last <= result.last) {
      links.push({ id: result.id, lines: gap, start: index, end: index + mention.length });
      result.last = gap.first;
    } else if (gap) {
      result = undefined;
    }
  }
  return links.reverse();
}

function linesOf(match: RegExpExecArray | null, group: number): Lines | undefined {
  const first = Number(match?.[group]);
  const last = Number(match?.[group + 1] ?? first);
  return first >= 1 && first <= last && Number.isSafeInteger(last) ? { first, last } : undefined;
}
