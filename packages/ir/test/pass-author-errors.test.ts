import { Builder, parseModule, runPasses, validateModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';

test("an instruction that is created from another's operands does not share them", () => {
  const module = parseModule(createKernel('%sum: u32 = IAdd u32(1) u32(2)'));
  const sum = module.functions[0].entryBlock.first;
  const product = new Builder(module).setCursorBefore(sum).create('IMul', sum.type, sum.operands);
  product.setOperand(1, module.constants.getUint(7));
  expect(sum.getOperand(1).asInteger()).toBe(2);
});

test.each([
  ['u32 = ExtInst %glsl UMin u32(1) u32(2)', undefined],
  ['f32 = ExtInst %glsl SmoothStep f32(0) f32(1) f32(2)', undefined],
  ['u32 = ExtInst %glsl UMin u32(1)', 'UMin has 1 arguments, expected 2'],
  ['u32 = ExtInst %glsl FMin u32(1) u32(2)', 'is int, expected float'],
  ['f32 = ExtInst %glsl SAbs f32(1)', 'is float, expected int'],
  ['vec2<f32> = ExtInst %glsl Sqrt f32(1)', 'has the wrong length'],
])('the validator checks %s', (text, message) => {
  const module = parseModule(
    createKernel(`%result: ${text}`, { declarations: '%glsl = ExtInstImport "GLSL.std.450"' }),
  );
  expect(validateModule(module).map((problem) => problem.message)).toEqual(
    message ? [expect.stringContaining(message)] : [],
  );
});

test.each(['text', undefined, { message: 'text' }, { severity: 'info', message: 'text' }])(
  'report(%j) fails the pass',
  (diagnostic) => {
    const pass = { name: 'lint', apiVersion: 1, run: ({ report }) => report(diagnostic) };
    expect(() => runPasses(parseModule(createKernel('')), pass)).toThrow('pass lint failed: report needs an object');
  },
);
