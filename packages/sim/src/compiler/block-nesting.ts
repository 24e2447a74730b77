/** The code of one basic block. A jump to the block with index `n` is written `@n;`. */
export interface BlockCode {
  readonly index: number;
  readonly code: string;
}

/** The blocks from `start` to the end of a labelled statement. */
interface Label {
  readonly name: string;
  readonly start: number;
  readonly isLoop: boolean;
}

const JUMP_PATTERN = /@(\d+);/g;
/** JavaScript parsers recurse on nested statements. */
const MAX_NESTING_DEPTH = 200;

/** Expresses the jumps with labelled blocks and loops, unless the graph is irreducible or nests too deeply. */
function nestBlocks(blocks: readonly BlockCode[]): string | undefined {
  const firstSources = new Map<number, number>();
  const lastSources = new Map<number, number>();
  for (const { index, code } of blocks) {
    for (const match of code.matchAll(JUMP_PATTERN)) {
      const target = Number(match[1]);
      if (target <= index) lastSources.set(target, index);
      else if (!firstSources.has(target)) firstSources.set(target, index);
    }
  }
  const headersByEnd = new Map<number, number[]>();
  for (const [header, end] of lastSources) headersByEnd.set(end, [...(headersByEnd.get(end) ?? []), header]);

  // The text is built backwards, because the end of each labelled statement is fixed and its start can move.
  const parts: string[] = [];
  const open: Label[] = [];
  for (let position = blocks.length - 1; position >= 0; position--) {
    const { index, code } = blocks[position]!;
    const next = blocks[position + 1]?.index ?? -1;
    const headers = headersByEnd.get(index)?.sort((left, right) => left - right) ?? [];
    const fallsThrough = headers.length === 0 && code.endsWith(`@${next};`);
    const body = fallsThrough ? code.slice(0, -`@${next};`.length) : code;
    const start = firstSources.get(next);
    const labels = headers.map((header) => ({ name: `L${header}`, start: header, isLoop: true }));
    if (start !== undefined && (start < index || body.includes(`@${next};`)))
      labels.unshift({ name: `B${next}`, start, isLoop: false });
    if (open.push(...labels) > MAX_NESTING_DEPTH) return undefined;
    parts.push('}'.repeat(labels.length));
    parts.push(
      body.replace(JUMP_PATTERN, (_, target) =>
        Number(target) <= index ? `continue L${target};` : `break B${target};`,
      ),
    );
    while (open.length > 0 && open.at(-1)!.start >= index) {
      const label = open.pop()!;
      if (label.isLoop && label.start !== index) return undefined;
      parts.push(label.isLoop ? `${label.name}:for(;;){` : `${label.name}:{`);
    }
  }
  return parts.reverse().join('');
}

/** Joins `blocks`, which are in ascending order, into the statements of a function. */
export function joinBlocks(blocks: readonly BlockCode[]): string {
  const formatCase = ({ index, code }: BlockCode): string =>
    `case ${index}:${code.replace(JUMP_PATTERN, '{pc=$1;continue D}')}`;
  return nestBlocks(blocks) ?? `var pc=0;D:for(;;)switch(pc){${blocks.map(formatCase).join('')}}`;
}
