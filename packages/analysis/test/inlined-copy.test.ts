import { parseModule, printModule, validateModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { createInlinedCopy } from '../src/index.ts';

const SOURCE = createKernel(
  `%v: ptr<Function,u32> = Variable Function
   Store %v u32(1)
   %first: void = FunctionCall %outer %v
   Store %v u32(2)
   %second: void = FunctionCall %outer %v`,
  {
    functions: `function %outer: void {
      %p: ptr<Function,u32> = FunctionParameter
      %outerStart:
        %index: u32 = Load %p
        %copy: u32 = CopyObject %index
        %element: ptr<Workgroup,u32> = AccessChain %tile %copy
        Store %element %index
        %nested: void = FunctionCall %inner
        Return
      }
      function %inner: void {
      %innerStart:
        barrier execution=workgroup
        Return
      }`,
  },
);

function findAll(module, expected) {
  const found = [];
  module.forEachInstruction((instruction) => instruction.opcode === expected && found.push(instruction));
  return found;
}

test('inlines and promotes a copy, and leaves the original as it is', () => {
  const module = parseModule(SOURCE);
  const initialText = printModule(module);
  const copy = createInlinedCopy(module);
  expect(printModule(module)).toBe(initialText);
  expect(validateModule(copy.module)).toEqual([]);
  expect(copy.remainingCalls).toEqual([]);
  expect(findAll(copy.module, 'AccessChain').map((chain) => chain.getOperand(1).asInteger())).toEqual([1, 2]);
});

test('gives each barrier its original and its call path', () => {
  const module = parseModule(SOURCE);
  const [first, second, nested] = findAll(module, 'FunctionCall').map(({ id }) => id);
  const copy = createInlinedCopy(module);
  const origins = findAll(copy.module, 'barrier').map(copy.getOrigin);
  for (const { instruction } of origins) expect(instruction).toBe(findAll(module, 'barrier')[0]);
  expect(origins.map(({ callPath }) => callPath.map(({ id }) => id))).toEqual([
    [first, nested],
    [second, nested],
  ]);
});

test('lists the calls that exceed the budget', () => {
  const module = parseModule(SOURCE);
  const copy = createInlinedCopy(module, { budget: -Infinity });
  expect(copy.remainingCalls.map((call) => copy.getOrigin(call).instruction.id)).toEqual(
    findAll(module, 'FunctionCall').map(({ id }) => id),
  );
});

test('inlines a call chain that is deeper than the stack', () => {
  const depth = 12_000;
  const functions = Array.from({ length: depth }, (_, level) => {
    const body =
      level + 1 < depth ? `%call${level}: void = FunctionCall %f${level + 1}` : 'barrier execution=workgroup';
    return `function %f${level}: void {\n%start${level}:\n${body}\nReturn\n}`;
  }).join('\n');
  const copy = createInlinedCopy(parseModule(createKernel('%call: void = FunctionCall %f0', { functions })));
  expect(copy.getOrigin(findAll(copy.module, 'barrier')[0]).callPath).toHaveLength(depth);
});
