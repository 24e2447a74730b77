import { parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { renderControlFlowGraph } from '../src/index.ts';

const BARRIER = 'barrier execution=workgroup';
const createConditional = (condition) => `
  %index: u32 = Load %localIndex
  %isLow: bool = ULessThan ${condition} u32(4)
  SelectionMerge %merge None
  BranchConditional %isLow %then %merge
  %then:
  ${BARRIER}
  Branch %merge
  %merge:
  ${BARRIER}`;

const renderKernel = (body, options) => renderControlFlowGraph(parseModule(createKernel(body)), options);
const countClass = (svg, element, name) =>
  svg.split('class="legend"')[0].split(`<${element} class="${name}"`).length - 1;

test.each([
  ['%index', 1],
  ['u32(1)', 0],
])('a branch on %s has %i divergent blocks and barriers', (condition, expected) => {
  const svg = renderKernel(createConditional(condition));
  expect(countClass(svg, 'g', 'block divergent')).toBe(expected);
  expect(countClass(svg, 'text', 'divergent-barrier')).toBe(expected);
  expect(countClass(svg, 'text', 'barrier')).toBe(2 - expected);
  expect(countClass(svg, 'path', 'edge divergent')).toBe(2 * expected);
});

test('arithmetic is listed only on request', () => {
  expect(renderKernel(createConditional('%index'))).not.toContain('ULessThan');
  expect(renderKernel(createConditional('%index'), { showsAllInstructions: true })).toContain('ULessThan');
});

test.each(['%header', '%latch'])('a loop that continues at %s has one back edge', (target) => {
  const latch = target === '%latch' ? '%latch:\nBranch %header' : '';
  const svg = renderKernel(`%done: bool = IEqual u32(0) u32(1)\nBranch %header\n%header:\nLoopMerge %exit ${target} None
    BranchConditional %done %exit ${target}\n${latch}\n%exit:`);
  expect(countClass(svg, 'path', 'edge back')).toBe(1);
  expect(svg).not.toMatch(/NaN|undefined/);
});

test('edges stay inside the drawing, and an access names its memory', () => {
  const svg = renderKernel(`Branch %header\n%header:\nLoopMerge %exit %latch None\nBranch %body\n%body:
    ${createConditional('%index')}\n%all: array<u32,256> = Load %tile
    BranchConditional %isLow %exit %latch\n%latch:\nBranch %header\n%exit:\n${BARRIER}`);
  const width = Number(/width="(\d+)"/.exec(svg)[1]);
  const xs = [...svg.matchAll(/[ML](-?\d+) /g)].map(([, x]) => Number(x));
  expect(xs.filter((x) => x < 0 || x > width)).toEqual([]);
  expect(svg).toContain('; shared tile');
});

test('names stay text', () => {
  const module = parseModule(createKernel(''));
  module.setName(module.functions[0].declaration, '</text><script>&\u0001');
  expect(renderControlFlowGraph(module)).toContain('function &#60;/text&#62;&#60;script&#62;&#38;\ufffd<');
});

test('a function at the block limit is drawn, and a larger one is refused', () => {
  const createChain = (count) =>
    Array.from({ length: count - 1 }, (_, index) => `Branch %b${index}\n%b${index}:`).join('\n');
  expect(countClass(renderKernel(createChain(1500)), 'g', 'block')).toBe(1500);
  expect(() => renderKernel(createChain(1501))).toThrow('1501 blocks');
  expect(() => renderKernel('', { functionName: 'other' })).toThrow('no function "other"');
});
