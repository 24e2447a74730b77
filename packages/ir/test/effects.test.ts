import { createAnalysisProvider, getPointerRoot, NO_MODES, parseModule } from '../src/index.ts';
import { createKernel } from '@fenceline/testing';
import { parseKernel } from './support.ts';

const POINTERS = `%word: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) u32(0)
  %element: ptr<Workgroup,u32> = AccessChain %tile u32(0)`;

const parseLast = (line, parts = {}) => parseKernel(`${POINTERS}\n${line}`, parts).main.entryBlock.last.previous;

/** Returns the fields that are set, such as `reads=shared isOpaque`. */
function describeEffects(effects) {
  const fields = Object.entries(effects).filter(([name, value]) => value && !value.isEmpty && name !== 'barrier');
  return fields.map(([name, value]) => (value === true ? name : `${name}=${value}`)).join(' ');
}

test.each([
  ['%x: u32 = IAdd u32(1) u32(2)', 'isPure'],
  ['%x: u32 = Load %element', 'reads=shared'],
  ['%x: u32 = Load %element Volatile', 'reads=shared hasSideEffects'],
  [
    '%x: u32 = Load %word MakePointerVisible|NonPrivatePointer u32(2)',
    'reads=ssbo acquires=ssbo|global hasSideEffects',
  ],
  ['Store %word u32(1)', 'writes=ssbo hasSideEffects'],
  ['CopyMemory %word %element', 'reads=shared writes=ssbo hasSideEffects'],
  ['%x: u32 = AtomicIAdd %element u32(2) u32(0) u32(1)', 'reads=shared writes=shared hasSideEffects'],
  ['AtomicStore %element u32(2) u32(68) u32(1)', 'writes=shared releases=ssbo|global|shared hasSideEffects'],
  ['%x: u32 = GroupNonUniformIAdd u32(3) Reduce u32(1)', 'isConvergent'],
  ['barrier memory=device semantics=acquire modes=image', 'acquires=image hasSideEffects'],
  ['barrier execution=workgroup semantics=acquire modes=image', 'isControlBarrier isConvergent hasSideEffects'],
  ['memory_barrier_shared', 'acquires=shared releases=shared hasSideEffects'],
])('%s: %s', (line, expected) => {
  expect(describeEffects(parseLast(line).getEffects())).toBe(expected);
});

test.each(['Unknown 60000 1 2', 'RayQueryTerminateKHR %word', 'undeclared_effects'])('%s may do anything', (line) => {
  const module = parseModule(createKernel(`${POINTERS}\n${line}`), { intrinsics: [{ name: 'undeclared_effects' }] });
  const effects = module.functions[0].entryBlock.last.previous.getEffects();
  expect(effects).toMatchObject({ isOpaque: true, isControlBarrier: true, isPure: false });
  expect(effects.writes.hasAll(['shared', 'ssbo', 'private'])).toBe(true);
});

test('a memory access follows its operands and decorations', () => {
  const store = parseLast(
    'Store %word u32(1) Aligned|MakePointerAvailable|NonPrivatePointer 4 u32(5)',
  ).asMemoryAccess();
  expect([store.mode, store.availableScope, store.isNonPrivate, store.isCoherent]).toEqual([
    'ssbo',
    'queue-family',
    true,
    true,
  ]);
  expect(getPointerRoot(store.pointer).name).toBe('buffer');
  const load = parseLast('%x: u32 = Load %word', {
    declarations: 'MemberDecorate %Buffer 0 Volatile',
  }).asMemoryAccess();
  expect([load.isVolatile, load.isCoherent, load.isWrite]).toEqual([true, false, false]);
});

test('an atomic whose semantics are a specialisation constant has the strongest ordering', () => {
  const load = parseLast('%x: u32 = AtomicLoad %element u32(2) %mask', { declarations: '%mask: u32 = SpecConstant 0' });
  const { semantics, modes } = load.asMemoryAccess().atomicOrdering;
  expect([String(semantics), modes.has('image')]).toEqual(['acquire|release', true]);
});

test('call-effects sees through calls, and hides the variables of a callee', () => {
  const functions = `function %outer: void {
    %outerStart:
    %local: ptr<Function,u32> = Variable Function
    Store %local u32(1)
    %innerCall: void = FunctionCall %inner
    Return
    }
    function %inner: void {
    %innerStart:
    %array: array<u32,256> = Load %tile
    Return
    }`;
  const { module, get } = parseKernel('%call: void = FunctionCall %outer', { functions });
  const effects = createAnalysisProvider(module).get('call-effects').getEffects(get('call'));
  expect([String(effects.reads), String(effects.writes), effects.isControlBarrier]).toEqual(['shared', 'none', false]);
  expect(get('call').getEffects().isControlBarrier).toBe(true);
});

test('a flag set is immutable, ordered and checked', () => {
  const modes = NO_MODES.union(['shared', 'ssbo']);
  expect([...modes]).toEqual(['ssbo', 'shared']);
  expect([modes.difference(['ssbo']), modes.intersection(['image']), modes].map(String)).toEqual([
    'shared',
    'none',
    'ssbo|shared',
  ]);
  expect(() => modes.has('workgroup')).toThrow(/"workgroup" is not one of ssbo, /);
});
