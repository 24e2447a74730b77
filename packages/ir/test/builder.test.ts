import { Builder } from '../src/index.ts';
import { expectBody, listProblems, LOOP_BODY, parseKernel } from './support.ts';

describe('instructions', () => {
  test('derive their result types', () => {
    const { module, builder, get } = parseKernel();
    const pointer = builder.createAccessChain(get('buffer'), [0, builder.createLoad(get('localIndex'))]);
    const array = builder.createLoad(get('tile'));
    builder.createStore(pointer, builder.createExtract(array, [3]));
    expectBody(
      module,
      `%lane: u32 = Load %localIndex
      %pointer: ptr<StorageBuffer,u32> = AccessChain %buffer u32(0) %lane
      %array: array<u32,256> = Load %tile
      %element: u32 = CompositeExtract %array 3
      Store %pointer %element`,
    );
  });

  test('an index that selects nothing is an error', () => {
    const { builder, get } = parseKernel();
    expect(() => builder.createAccessChain(get('buffer'), [1])).toThrow(/indices \[1\] select no element/);
  });

  test('variables and phis go to the start of their blocks', () => {
    const { module, builder, get } = parseKernel(LOOP_BODY);
    const variable = builder.createVariable(builder.types.getUint(), 'sum');
    const phi = builder.createPhi(builder.types.getUint(), [[get('index'), get('header').block]]);
    expect([get('entry').block.first, get('exit').block.first]).toEqual([variable, phi]);
    expect(variable.name).toBe('sum');
    expect(listProblems(module)).toEqual([]);
  });

  test('createGlsl imports the instruction set once', () => {
    const { module, builder } = parseKernel();
    const one = builder.constants.getUint(1);
    const created = [
      builder.createGlsl('UMin', one.type, [one, one]),
      builder.createGlsl('UMax', one.type, [one, one]),
    ];
    expect(created.map(({ glslOpcode }) => glslOpcode)).toEqual(['UMin', 'UMax']);
    expect(module.sections.imports.toArray()).toHaveLength(1);
  });
});

describe('the cursor', () => {
  test('gives new instructions the location of its instruction', () => {
    const { builder, get } = parseKernel('%lane: u32 = Load %localIndex @ "a.comp" 3 5');
    const { instruction } = builder.setCursorAfter(get('lane')).createBarrier({ executionScope: 'workgroup' });
    expect(instruction.location).toEqual({ file: 'a.comp', line: 3, column: 5 });
  });

  test('survives the removal of the instruction after it', () => {
    const { module, builder, get } = parseKernel('%first: u32 = Load %localIndex\n%second: u32 = Not u32(1)');
    builder.setCursorBefore(get('first'));
    get('first').remove();
    builder.createBarrier({ executionScope: 'subgroup' });
    expectBody(module, 'barrier execution=subgroup\n%second: u32 = Not u32(1)');
  });

  test('must be set first', () => {
    expect(() => new Builder(parseKernel().module).createBarrier({})).toThrow(/has no cursor/);
  });
});

describe('structured control flow', () => {
  test('pushIf and pushElse split the block, and popIfWithValue makes the phi', () => {
    const { module, builder, get } = parseKernel('%after: u32 = Not u32(0)');
    builder.setCursorBefore(get('after')).pushIf(builder.constants.getBool(true));
    const thenValue = builder.createLoad(get('localIndex'));
    builder.pushElse();
    get('after').setOperand(0, builder.popIfWithValue(thenValue, builder.constants.getUint(2)));
    expectBody(
      module,
      `SelectionMerge %merge None
      BranchConditional true %then %else
      %then:
      %lane: u32 = Load %localIndex
      Branch %merge
      %else:
      Branch %merge
      %merge:
      %value: u32 = Phi %lane %then u32(2) %else
      %after: u32 = Not %value`,
    );
  });

  test('pushLoop takes breaks and continues', () => {
    const { module, builder } = parseKernel();
    builder.pushLoop();
    builder.createBreakIf(builder.constants.getBool(true));
    builder.createContinueIf(builder.constants.getBool(false));
    builder.popLoop();
    expectBody(
      module,
      `Branch %header
      %header:
      LoopMerge %merge %latch None
      Branch %body
      %body:
      BranchConditional true %merge %second
      %second:
      BranchConditional false %latch %third
      %third:
      Branch %latch
      %latch:
      Branch %header
      %merge:`,
    );
  });

  test.each(['lane', 'repeats', 'skips', 'next'])('nested constructs before %s keep the module valid', (name) => {
    const { module, builder, get } = parseKernel(LOOP_BODY);
    const condition = builder.constants.getBool(true);
    builder.setCursorBefore(get(name)).pushLoop();
    builder.pushIf(condition);
    builder.createBreakIf(condition);
    builder.pushElse();
    builder.pushIf(condition);
    builder.popIf();
    builder.popIf();
    builder.popLoop();
    expect(listProblems(module)).toEqual([]);
    expect(get('header').block.continueTarget).toBe(get('latch').block);
    expect(get('skips').block.mergeBlock).toBe(get('merge').block);
  });

  test('unbalanced calls are errors', () => {
    const { builder } = parseKernel();
    const condition = builder.constants.getBool(true);
    expect(() => builder.popIf()).toThrow('the innermost open construct is none, not if');
    builder.pushIf(condition);
    expect(() => builder.popLoop()).toThrow('the innermost open construct is if, not loop');
    expect(() => builder.createBreakIf(condition)).toThrow(/no loop is open/);
  });
});
