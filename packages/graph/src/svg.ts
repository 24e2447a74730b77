import type { BlockLine } from './describe.ts';
import type { EdgeLayout, Point, Size } from './layout.ts';

/** The advance of a 12-pixel monospace font, rounded up. */
const CHARACTER_WIDTH = 7.3;
const PADDING = 8;
export const LINE_HEIGHT = 16;

/** Every selector starts with the root's class, so that the drawing can be inlined in a page. */
const STYLE = `
.fenceline-graph { --text: #1f2328; --muted: #59636e; --page: #fff; --block: #f6f8fa; --divergent: #9a4a00;
  --divergent-block: #fff1dc; --barrier: #0550ae; --barrier-line: #d6ebff; --error: #a40e26; --error-line: #ffd6d6;
  font: 12px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace }
@media (prefers-color-scheme: dark) { .fenceline-graph { --text: #e6edf3; --muted: #9da7b3; --page: #0d1117;
  --block: #1b222c; --divergent: #ffb35c; --divergent-block: #38270f; --barrier: #a5d6ff; --barrier-line: #12345c;
  --error: #ffc1ba; --error-line: #6b1420 } }
.fenceline-graph .page { fill: var(--page) }
.fenceline-graph text { fill: var(--text); white-space: pre }
.fenceline-graph .block > .box { fill: var(--block); stroke: var(--muted) }
.fenceline-graph .block.divergent > .box { fill: var(--divergent-block); stroke: var(--divergent); stroke-dasharray: 5 3 }
.fenceline-graph text.label { font-weight: bold }
.fenceline-graph text.omitted { fill: var(--muted) }
.fenceline-graph text.divergent-branch { fill: var(--divergent); font-weight: bold }
.fenceline-graph text.barrier { fill: var(--barrier) }
.fenceline-graph rect.barrier { fill: var(--barrier-line) }
.fenceline-graph text.divergent-barrier { fill: var(--error); font-weight: bold }
.fenceline-graph rect.divergent-barrier { fill: var(--error-line) }
.fenceline-graph .edge { fill: none; stroke: var(--muted); marker-end: url(#fenceline-arrow) }
.fenceline-graph .edge.back { stroke-dasharray: 2 3 }
.fenceline-graph .edge.divergent { stroke: var(--divergent); stroke-width: 2 }
.fenceline-graph marker { fill: var(--muted) }
`;

const ARROW =
  '<marker id="fenceline-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" ' +
  'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>';

/** Escapes markup, and replaces the characters that XML forbids. */
function escapeXml(text: string): string {
  return text
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

/** Returns the size of the box that holds `lines`. */
export function measureLines(lines: readonly BlockLine[]): Size {
  const columnCount = lines.reduce((count, { text }) => Math.max(count, text.length), 0);
  return {
    width: 2 * Math.ceil((columnCount * CHARACTER_WIDTH) / 2 + PADDING),
    height: lines.length * LINE_HEIGHT + PADDING,
  };
}

/** Draws one line of text whose top left corner is at `x`, `y`. */
export function drawText({ text, kind }: BlockLine, x: number, y: number): string {
  return `<text class="${kind}" x="${x}" y="${y + LINE_HEIGHT - 4}">${escapeXml(text)}</text>`;
}

/** Groups `content` and moves it to `position`. */
export function drawGroup(className: string, { x, y }: Point, content: string): string {
  return `<g class="${className}" transform="translate(${Math.round(x)} ${Math.round(y)})">${content}</g>\n`;
}

/** Draws a block, with a band behind each barrier. */
export function drawBlock(box: Point & Size, lines: readonly BlockLine[], isDivergent: boolean): string {
  const rows = lines.map((line, index) => {
    const y = PADDING / 2 + index * LINE_HEIGHT;
    const band = `<rect class="${line.kind}" x="1" y="${y}" width="${box.width - 2}" height="${LINE_HEIGHT}"/>`;
    return (line.kind.endsWith('barrier') ? band : '') + drawText(line, PADDING, y);
  });
  const outline = `<rect class="box" width="${box.width}" height="${box.height}" rx="4"/>`;
  return drawGroup(isDivergent ? 'block divergent' : 'block', box, outline + rows.join(''));
}

/** Draws an edge. */
export function drawEdge({ points, isBackEdge }: EdgeLayout, isDivergent: boolean): string {
  const className = `edge${isBackEdge ? ' back' : ''}${isDivergent ? ' divergent' : ''}`;
  return `<path class="${className}" d="M${points.map(({ x, y }) => `${Math.round(x)} ${Math.round(y)}`).join('L')}"/>\n`;
}

/** Wraps `content` in a document of `size`. */
export function drawDocument(size: Size, content: string): string {
  const [width, height] = [Math.ceil(size.width), Math.ceil(size.height)];
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" class="fenceline-graph" width="${width}" height="${height}" ` +
    `viewBox="0 0 ${width} ${height}" role="img" aria-label="Control-flow graph">\n<style>${STYLE}</style>\n` +
    `<defs>${ARROW}</defs>\n<rect class="page" width="${width}" height="${height}"/>\n${content}</svg>\n`
  );
}
