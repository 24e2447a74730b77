/** Replaces the initializers of workgroup variables, which need a device feature, with stores and a barrier. */
import { createAnalysisProvider, getPointeeType, getStorageClass } from '@fenceline/ir';
import type { Builder, EntryPoint, Instruction, ShaderFunction } from '@fenceline/ir';
import { describeWgslBarrier } from '../lowering/code-emitter.ts';

/** A member index, or the length of an array whose elements are all selected. */
type PathStep = number | Instruction;

/** Deeper structures are stored whole, which bounds the number of loops. */
const MAX_SPLIT_STRUCT_DEPTH = 2;

/** Returns the paths to the parts of `type` that are each zeroed by one loop. */
function findElementPaths(type: Instruction, structDepth = 0): PathStep[][] {
  if (type.opcode === 'TypeArray')
    return findElementPaths(type.getOperand(0), structDepth).map((path) => [type.getOperand(1), ...path]);
  const members = type.opcode === 'TypeStruct' && structDepth < MAX_SPLIT_STRUCT_DEPTH ? type.getIdOperands() : [];
  if (!members.some(({ opcode }) => opcode === 'TypeArray' || opcode === 'TypeStruct')) return [[]];
  return members.flatMap((member, index) => findElementPaths(member, structDepth + 1).map((path) => [index, ...path]));
}

function createProduct(builder: Builder, factors: readonly (number | Instruction)[]): Instruction {
  const values = factors.map((factor) => (typeof factor === 'number' ? factor : (factor.asInteger() ?? factor)));
  const known = values.filter((value) => typeof value === 'number').reduce((product, value) => product * value, 1);
  const unknown = values.filter((value) => typeof value === 'object');
  return unknown.reduce(
    (product, value) => builder.create('IMul', product.type, [product, value]),
    builder.constants.getUint(known),
  );
}

/** Zeroes the element at `position` among those that `path` selects, of which the last array varies fastest. */
function createElementStore(builder: Builder, variable: Instruction, path: PathStep[], position: Instruction): void {
  const uint = builder.types.getUint();
  const outermost = path.findIndex((step) => typeof step === 'object');
  const indices = [...path];
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const length = path[depth]!;
    if (typeof length === 'number') continue;
    indices[depth] = depth === outermost ? position : builder.create('UMod', uint, [position, length]);
    if (depth > outermost) position = builder.create('UDiv', uint, [position, length]);
  }
  const pointer = indices.length > 0 ? builder.createAccessChain(variable, indices) : variable;
  builder.createStore(pointer, builder.constants.getNull(getPointeeType(pointer)!));
}

/** Distributes the elements that `path` selects over the `invocationCount` invocations of the workgroup. */
function createZeroingLoop(
  builder: Builder,
  variable: Instruction,
  path: PathStep[],
  localIndex: Instruction,
  invocationCount: Instruction,
): void {
  const { types } = builder;
  const count = createProduct(
    builder,
    path.filter((step) => typeof step === 'object'),
  );
  if ((count.asInteger() ?? Infinity) <= (invocationCount.asInteger() ?? 1)) {
    builder.pushIf(builder.create('ULessThan', types.getBool(), [localIndex, count]));
    createElementStore(builder, variable, path, localIndex);
    builder.popIf();
    return;
  }
  const counter = builder.createVariable(types.getUint());
  builder.createStore(counter, localIndex);
  builder.pushLoop();
  const position = builder.createLoad(counter);
  builder.createBreakIf(builder.create('UGreaterThanEqual', types.getBool(), [position, count]));
  createElementStore(builder, variable, path, position);
  builder.createStore(counter, builder.create('IAdd', types.getUint(), [position, invocationCount]));
  builder.popLoop();
}

function getLocalIndexVariable(
  { module, types }: Builder,
  { instruction, interfaceVariables }: EntryPoint,
): Instruction {
  const existing = interfaceVariables.find(
    (variable) => variable.getDecoration('BuiltIn')?.[0] === 'LocalInvocationIndex',
  );
  if (existing) return existing;
  const variable = module.addGlobal('Variable', types.getPointer('Input', types.getUint()), ['Input']);
  module.addDecoration(variable, 'BuiltIn', 'LocalInvocationIndex');
  instruction.setOperands([...instruction.operands, variable]);
  return variable;
}

function findUsedVariables(functions: ShaderFunction[], variables: Set<Instruction>): Set<Instruction> {
  const used = new Set<Instruction>();
  for (const shaderFunction of functions) {
    shaderFunction.forEachInstruction(({ operands }) => {
      for (const operand of operands) if (typeof operand === 'object' && variables.has(operand)) used.add(operand);
    });
  }
  return used;
}

export function zeroWorkgroupMemory(builder: Builder): void {
  const { module } = builder;
  const variables = new Set(module.variables.filter((variable) => getStorageClass(variable) === 'Workgroup'));
  if (variables.size === 0) return;
  for (const variable of variables) variable.setOperands(['Workgroup']);
  const callGraph = createAnalysisProvider(module).get('call-graph');
  for (const entryPoint of module.entryPoints) {
    const used = findUsedVariables(callGraph.getReachableFunctions(entryPoint.function), variables);
    if (used.size === 0) continue;
    builder.setCursorAtStart(entryPoint.function.entryBlock!);
    const localIndex = builder.createLoad(getLocalIndexVariable(builder, entryPoint));
    const invocationCount = createProduct(builder, entryPoint.getWorkgroupSize()!);
    for (const variable of used) {
      for (const path of findElementPaths(getPointeeType(variable)!))
        createZeroingLoop(builder, variable, path, localIndex, invocationCount);
    }
    builder.createBarrier(describeWgslBarrier(['shared']));
  }
}
