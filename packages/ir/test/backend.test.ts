import { createKernel } from '@fenceline/testing';
import { parseModule, PassManager, printModule } from '../src/index.ts';

const removeFences = {
  name: 'remove-fences',
  apiVersion: 1,
  run: ({ module }) => module.forEachBarrier((barrier) => barrier.isControlBarrier || barrier.remove()),
};

const backend = {
  name: 'toy',
  targets: [{ name: 'toy-wide', simdWidths: [4, 8] }, { name: 'toy-plain' }],
  getPipeline: ({ optimize }) => [optimize ? removeFences : [], { point: 'toy-before-selection' }],
  selectInstructions({ module, simdWidth, statistics, emit }) {
    statistics.simdWidth = simdWidth ?? 'default';
    statistics.functionCount = module.functions.length;
    module.forEachBarrier(({ instruction, modes }) => emit(instruction, `sync:${modes}`));
  },
};

const createManager = (extensions = {}) =>
  new PassManager([{ name: 'toy', apiVersion: 1, backends: [backend], ...extensions }]);
const listTexts = ({ instructions }) => instructions.map(({ text }) => text);
const formatFence = (modes) => `barrier memory=device semantics=release modes=${modes}`;
const formatFunction = (name, body) => `function %${name}: void {\n%${name}Entry:\n${body}\nReturn\n}`;
const FENCED_KERNEL = createKernel(`${formatFence('ssbo')}\nbarrier execution=workgroup`);

test('runs the pipeline with or without optimisation, on a copy', () => {
  const module = parseModule(FENCED_KERNEL);
  const initialText = printModule(module);
  expect(createManager().lower(module, 'toy-wide').map(listTexts)).toEqual([['sync:none']]);
  const [lowered] = createManager().lower(module, 'toy-wide', { optimize: false, simdWidth: 8 });
  expect(listTexts(lowered)).toEqual(['sync:ssbo', 'sync:none']);
  expect(lowered).toMatchObject({ name: 'main', stage: 'compute', statistics: { simdWidth: 8 } });
  expect(printModule(module)).toBe(initialText);
});

test('fills the insertion points of a backend', () => {
  const manager = createManager({ insertions: { 'toy-before-selection': removeFences } });
  expect(manager.format(manager.resolveTarget('toy-plain', { optimize: false }).schedule)).toBe('remove-fences');
});

test('lists instructions in structured order, through calls and without unreachable blocks', () => {
  const body = [
    'SelectionMerge %merge None\nBranchConditional true %then %else',
    `%else:\n${formatFence('image')}\nBranch %merge`,
    `%dead:\n${formatFence('global')}\nReturn`,
    '%then:\n%first: void = FunctionCall %callee\nBranch %merge',
    '%merge:\n%second: void = FunctionCall %callee',
  ].join('\n');
  const module = parseModule(createKernel(body, { functions: formatFunction('callee', formatFence('shared')) }));
  const [lowered] = createManager().lower(module, 'toy-plain', { optimize: false });
  expect(listTexts(lowered)).toEqual(['sync:shared', 'sync:image', 'sync:shared']);
});

test('lowers each entry point alone', () => {
  const text = createKernel(formatFence('ssbo'), { functions: formatFunction('other', formatFence('image')) });
  const module = parseModule(text.replace('ExecutionMode', 'EntryPoint Vertex %other "other"\nExecutionMode'));
  const lowered = createManager().lower(module, 'toy-plain', { optimize: false, verify: true });
  expect(lowered.map(listTexts)).toEqual([['sync:ssbo'], ['sync:image']]);
  expect(lowered.map(({ statistics }) => statistics.functionCount)).toEqual([1, 1]);
});

test('refuses a listing that calls expand exponentially', () => {
  const formatCalls = (level) => ['a', 'b'].map((id) => `%${id}${level}: void = FunctionCall %f${level}`).join('\n');
  const functions = Array.from({ length: 40 }, (_, level) =>
    formatFunction(`f${level}`, level === 0 ? 'barrier execution=workgroup' : formatCalls(level - 1)),
  );
  const module = parseModule(createKernel(formatCalls(39), { functions: functions.join('\n') }));
  expect(() => createManager().lower(module, 'toy-plain')).toThrow('more than 1000000 target instructions');
});

test('rejects unknown targets, unsupported widths and malformed backends', () => {
  expect(() => createManager().resolveTarget('toy')).toThrow('the known ones are toy-wide, toy-plain');
  expect(() => createManager().resolveTarget('toy-wide', { simdWidth: 16 })).toThrow('one of 4, 8, not 16');
  expect(createManager().resolveTarget('toy-plain', { simdWidth: 16 }).simdWidth).toBeUndefined();
  expect(() => createManager({ backends: [{ name: 'empty' }] })).toThrow('backend empty needs');
  expect(() => createManager({ backends: [backend, { ...backend }] })).toThrow('"toy-wide" is already registered');
});

test('names a backend that throws', () => {
  const selectInstructions = () => JSON.parse('{');
  const manager = createManager({ backends: [{ ...backend, selectInstructions }] });
  expect(() => manager.lower(parseModule(FENCED_KERNEL), 'toy-plain')).toThrow('backend-toy failed');
});
