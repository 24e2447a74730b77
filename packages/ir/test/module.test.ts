import fc from 'fast-check';
import {
  cloneFunction,
  cloneModule,
  decodeHalf,
  encodeHalf,
  parseModule,
  printModule,
  specializeModule,
} from '../src/index.ts';
import { createKernel } from '@fenceline/testing';
import { indexByName, listNames, listProblems, LOOP_BODY, parseKernel } from './support.ts';

describe('use lists', () => {
  const BODY = '%lane: u32 = Load %localIndex\n%square: u32 = IMul %lane %lane\n%inverse: u32 = Not %lane';

  test('name each user once', () => {
    const { get } = parseKernel(BODY);
    expect(listNames(get('lane').getUsers())).toEqual(['square', 'inverse']);
    expect(get('square').hasUsers()).toBe(false);
  });

  test('include merge instructions', () => {
    const opcodes = parseKernel(LOOP_BODY)
      .get('exit')
      .getUsers()
      .map(({ opcode }) => opcode);
    expect(opcodes).toEqual(['LoopMerge', 'BranchConditional']);
  });

  test('replaceAllUsesWith leaves the operands of the replacement', () => {
    const { get } = parseKernel(BODY);
    get('lane').replaceAllUsesWith(get('square'));
    expect(listNames(get('lane').getUsers())).toEqual(['square']);
    expect(listNames(get('square').getUsers())).toEqual(['inverse']);
  });

  test('agree with a scan after any edits', () => {
    const edit = fc.tuple(fc.nat(5), fc.nat(), fc.nat());
    const property = fc.property(fc.array(edit, { maxLength: 30 }), (edits) => {
      const { main, builder, get } = parseKernel(BODY);
      const values = ['lane', 'square', 'inverse'].map(get);
      for (const [kind, firstIndex, secondIndex] of edits) {
        const [first, second] = [firstIndex, secondIndex].map((index) => values[index % values.length]);
        if (kind === 0) values.push(builder.create('IAdd', first.type, [first, second]));
        else if (kind === 1) first.setOperand(0, second);
        else if (kind === 2) first.replaceAllUsesWith(second);
        else if (kind === 3) first.remove();
        else if (kind === 4) builder.insert(first);
        else first.getUsers();
      }
      for (const value of values.filter(({ isRemoved }) => !isRemoved)) {
        const expected = main.entryBlock.toArray().filter(({ operands }) => operands.includes(value));
        const listIds = (users) => users.map(({ id }) => id).sort();
        expect(value.hasUsers()).toBe(expected.length > 0);
        expect(listIds(value.getUsers())).toEqual(listIds(expected));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('editing', () => {
  test('a walk survives the removal of the current and the next instruction', () => {
    const { main, get } = parseKernel('%a: u32 = Not u32(0)\n%b: u32 = Not u32(1)\n%c: u32 = Not u32(2)');
    const visited = [];
    main.forEachInstruction((instruction) => {
      visited.push(instruction.name ?? instruction.opcode);
      if (instruction === get('a')) for (const name of ['a', 'b']) get(name).remove();
    });
    expect(visited).toEqual(['a', 'c', 'Return']);
  });

  test('removing an instruction removes its names and decorations', () => {
    const { module, get } = parseKernel();
    get('buffer').remove();
    expect(printModule(module)).not.toMatch(/Binding|"buffer"/);
    expect(listProblems(module)).toEqual([]);
  });

  test('setting a field to its value is not a change', () => {
    const { module, get } = parseKernel('%a: u32 = Not u32(0)\nbarrier execution=workgroup');
    const barrier = get('a').next.asBarrier();
    const { mutationCount } = module;
    get('a').setOperand(0, get('a').getOperand(0));
    barrier.executionScope = 'workgroup';
    expect(module.mutationCount).toBe(mutationCount);
    barrier.modes = ['shared'];
    expect(module.mutationCount).toBeGreaterThan(mutationCount);
  });

  test('the pools reuse declarations, but not decorated ones', () => {
    const { module, get } = parseKernel();
    const { types, constants } = module;
    expect(constants.getUint(256)).toBe(types.getArray(types.getUint(), 256).getOperand(1));
    expect(types.getType('TypeRuntimeArray', [types.getUint()])).not.toBe(get('Words'));
    const seven = constants.getUint(7);
    seven.remove();
    expect(constants.getUint(7).isRemoved).toBe(false);
  });

  test.each([
    ['getInt', 8, 200, -56],
    ['getUint', 16, -1, 65535],
    ['getUint', 64, 2n ** 63n, 2n ** 63n],
    ['getInt', 64, -2, -2n],
    ['getFloat', 16, 0.1, 0.0999755859375],
    ['getFloat', 64, 0.1, 0.1],
  ])('a constant of %s(%i) stores %s as %s', (method, width, value, expected) => {
    const { types, constants } = parseKernel().module;
    expect(constants.getScalar(types[method](width), value).asConstant()).toBe(expected);
  });

  test('every half-precision number is encoded as the bits that it was decoded from', () => {
    const allBits = Array.from({ length: 0x10000 }, (_, bits) => bits);
    expect(allBits.filter((bits) => !Number.isNaN(decodeHalf(bits)) && encodeHalf(decodeHalf(bits)) !== bits)).toEqual(
      [],
    );
    expect([2049, 2051, 65520].map((value) => decodeHalf(encodeHalf(value)))).toEqual([2048, 2052, Infinity]);
  });
});

describe('debug records', () => {
  function parseWithLines() {
    const body = 'Line %file 3 1\n%a: u32 = Not u32(0)\n%b: u32 = Not %a\nLine %file 4 2\n%c: u32 = Not u32(2)';
    const text = createKernel(body).replace(/ExecutionMode.*/, '$&\n%file = String "a.comp"');
    const module = parseModule(text);
    return { module, get: indexByName(module) };
  }

  test('set locations, and no walk meets them', () => {
    const { get } = parseWithLines();
    const instructions = get('entry').block.toArray();
    expect(instructions.map(({ opcode, location }) => `${opcode} ${location.line}`)).toEqual([
      'Not 3',
      'Not 3',
      'Not 4',
      'Return 4',
    ]);
  });

  test('move to the next instruction when theirs is removed', () => {
    const { module, get } = parseWithLines();
    get('a').replaceWith(module.constants.getUint(0));
    expect(indexByName(parseModule(printModule(module)))('b').location.line).toBe(3);
    get('b').remove();
    expect(printModule(module).match(/Line .*/g)).toEqual([expect.stringMatching(/ 4 2$/)]);
  });
});

describe('cloning', () => {
  test('a module copy prints alike and is independent', () => {
    const { module, get } = parseKernel(`${LOOP_BODY}\nbarrier execution=workgroup`);
    const text = printModule(module);
    const copies = new Map();
    const copy = cloneModule(module, (original, cloned) => copies.set(original, cloned));
    expect(printModule(copy)).toBe(text);
    expect(listProblems(copy)).toEqual([]);
    copies.get(get('next')).replaceWith(copy.constants.getUint(9));
    copy.forEachBarrier((barrier) => (barrier.executionScope = 'subgroup'));
    expect(printModule(module)).toBe(text);
  });

  test('a function copy has new ids, the same names and the same globals', () => {
    const { module, main, get } = parseKernel(LOOP_BODY);
    const copy = cloneFunction(main);
    expect(listProblems(module)).toEqual([]);
    expect(listNames(copy.blocks)).toEqual(listNames(main.blocks));
    expect(copy.entryBlock.first.id).not.toBe(get('lane').id);
    expect(copy.entryBlock.first.getOperand(0)).toBe(get('localIndex'));
  });
});

describe('specialisation', () => {
  const declarations = `Decorate %width SpecId 0
    Decorate %isEnabled SpecId 1
    Decorate %size BuiltIn WorkgroupSize
    %width: u32 = SpecConstant 1
    %isEnabled: bool = SpecConstantFalse
    %size: vec3<u32> = SpecConstantComposite %width u32(2) u32(1)`;

  test('the built-in overrides LocalSize, and is unknown until its constant is given', () => {
    const { module, get } = parseKernel('', { declarations });
    expect(module.entryPoints[0].getWorkgroupSize()).toEqual([get('width'), 2, 1]);
    expect(specializeModule(module, { 0: 32, isEnabled: true, 9: 1 })).toEqual(['9']);
    expect(module.entryPoints[0].getWorkgroupSize()).toEqual([32, 2, 1]);
    expect([get('isEnabled').asConstant(), get('size').opcode]).toEqual([true, 'ConstantComposite']);
    expect(printModule(module)).not.toContain('SpecId');
  });

  test.each([-1, 1.5, 2 ** 32, NaN])('an unsigned constant refuses %s', (value) => {
    const { module } = parseKernel('', { declarations });
    expect(() => specializeModule(module, { width: value })).toThrow(/width has an integer type that cannot hold/);
  });
});
