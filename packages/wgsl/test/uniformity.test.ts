import { analyzeWgslUniformity, readWgsl } from '../src/index.ts';
import { UNIFORMITY_PROGRAMS } from './programs.ts';
import { getBarriers } from './support.ts';

const DIVERGENT = `fn wait(condition: bool) {
  if condition {
    workgroupBarrier();
  }
}
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  let isFirst = index == 0;
  wait(isFirst);
}`;

test.each(UNIFORMITY_PROGRAMS)('%s', (source, isUniform) => {
  expect(analyzeWgslUniformity(source).every(({ severity }) => severity !== 'error')).toBe(isUniform);
});

test('the chain leads from the non-uniform value to the barrier', () => {
  const [diagnostic, ...others] = analyzeWgslUniformity(DIVERGENT);
  expect(others).toEqual([]);
  expect(diagnostic).toMatchObject({
    severity: 'error',
    builtin: 'workgroupBarrier',
    location: { line: 3, column: 5 },
  });
  expect(diagnostic.chain.map(({ location, message }) => `${location.line}: ${message}`)).toEqual([
    "7: 'index' is the built-in value 'local_invocation_index', which may be non-uniform",
    "8: it reaches 'isFirst' here",
    "9: it is passed to 'wait'",
    "9: this call of 'wait' reaches 'workgroupBarrier'",
    '2: control flow depends on this condition',
  ]);
});

test('readWgsl throws a uniformity error unless onDiagnostic receives it', () => {
  expect(() => readWgsl(DIVERGENT)).toThrow(/only be called from uniform control flow\n {2}7:42: 'index'/);
  const onDiagnostic = jest.fn();
  expect(getBarriers(readWgsl(DIVERGENT, { onDiagnostic }))).toHaveLength(1);
  expect(onDiagnostic.mock.calls).toEqual([analyzeWgslUniformity(DIVERGENT)]);
});

test('a filter changes the severity, and readWgsl does not throw a warning', () => {
  const source =
    'diagnostic(warning, derivative_uniformity); @fragment fn main(@location(0) v: f32) { if v > 0 { _ = dpdx(v); } }';
  expect(analyzeWgslUniformity(source)).toMatchObject([{ severity: 'warning', rule: 'derivative_uniformity' }]);
  expect(() => readWgsl(source)).not.toThrow();
});
