import { parseModule } from '@fenceline/ir';
import { writeSpirv } from '@fenceline/spirv';
import { readWgsl } from '@fenceline/wgsl';

/** A family of valid shaders whose size is proportional to `count`. */
export interface Shape {
  readonly name: string;
  /** The count of the small input. The large input has ten times that. */
  readonly baseCount: number;
  /** Absent if WGSL cannot express the shape. */
  createWgsl?(count: number): string;
  createSpirv(count: number): Uint8Array;
}

function repeatLines(count: number, createLine: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => createLine(index)).join('\n');
}

const WGSL_GLOBALS = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<uniform> bound: u32;
var<workgroup> tile: array<u32, 64>;`;

function createEntryPoint(name: string, body: string): string {
  return `@compute @workgroup_size(64) fn ${name}(@builtin(local_invocation_index) lane: u32) {
var x = lane;
${body}
data[lane] = x;
}`;
}

function createKernel(body: string, declarations = ''): string {
  return [WGSL_GLOBALS, declarations, createEntryPoint('main', body)].join('\n');
}

/** Returns statements that pass `x` between invocations, so that both of their barriers are needed. */
function createExchange(index: number): string {
  return `tile[lane] = x; workgroupBarrier(); x += tile[(lane + ${(index % 63) + 1}u) % 64u]; workgroupBarrier();`;
}

function createPrivateUpdate(index: number): string {
  return `tile[lane] += ${index}u; workgroupBarrier();`;
}

function defineWgslShape(name: string, baseCount: number, createWgsl: (count: number) => string): Shape {
  return { name, baseCount, createWgsl, createSpirv: (count) => writeSpirv(readWgsl(createWgsl(count))) };
}

function defineStatementShape(name: string, baseCount: number, createLine: (index: number) => string): Shape {
  return defineWgslShape(name, baseCount, (count) => createKernel(repeatLines(count, createLine)));
}

/** `createBody` sets `%element` to a pointer into `%tile`. */
function defineSpirvShape(name: string, baseCount: number, createBody: (count: number) => string): Shape {
  const createText = (count: number): string => `fenceline-ir 1
Capability Shader
MemoryModel Logical GLSL450
EntryPoint GLCompute %main "main" %index %tile
ExecutionMode %main LocalSize 64 1 1
Decorate %index BuiltIn LocalInvocationIndex
%index: ptr<Input,u32> = Variable Input
%tile: ptr<Workgroup,array<u32,64>> = Variable Workgroup
function %main: void {
%entry:
%lane: u32 = Load %index
${createBody(count)}
Store %element %lane
barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared
%first: ptr<Workgroup,u32> = AccessChain %tile u32(0)
%value: u32 = AtomicIAdd %first u32(2) u32(0) %lane
Return
}`;
  return { name, baseCount, createSpirv: (count) => writeSpirv(parseModule(createText(count))) };
}

function createCallTree(count: number, callCount: number): string {
  const createFunction = (index: number): string =>
    `fn f${index + 1}(lane: u32) { ${`f${index}(lane); `.repeat(callCount)}}`;
  const leaf = `fn f0(lane: u32) { var x = lane; tile[lane] += x; ${callCount === 1 ? createExchange(0) : ''} }`;
  return createKernel(`f${count}(lane);\n${createExchange(0)}`, `${leaf}\n${repeatLines(count, createFunction)}`);
}

/** The shapes that the scaling suite measures. */
export const SHAPES: readonly Shape[] = [
  defineStatementShape('Needed barriers in one block', 200, createExchange),
  defineStatementShape('Redundant barriers in one block', 400, createPrivateUpdate),
  defineStatementShape('Adjacent barriers', 500, () => 'workgroupBarrier(); storageBarrier();'),
  defineStatementShape('Needed barriers in branches', 200, (i) => `if bound > ${i}u { ${createExchange(i)} }`),
  defineStatementShape('Redundant barriers in branches', 200, (i) => `if bound > ${i}u { ${createPrivateUpdate(i)} }`),
  defineStatementShape('Divergent branches', 400, (i) => `if x > ${i}u { x ^= data[${i}]; } else { x += 3u; }`),
  defineStatementShape('Early returns', 400, (i) => `if x == ${i}u { return; } x += data[${i}];`),
  defineStatementShape('Loops', 200, (i) => `for (var i = 0u; i < bound; i++) { ${createExchange(i)} }`),
  defineWgslShape('Barriers in one loop', 200, (count) =>
    createKernel(`for (var i = 0u; i < bound; i++) {\n${repeatLines(count, createExchange)}\n}`),
  ),
  defineWgslShape('Nested loops and branches', 8, (count) => {
    const openLevel = (i: number): string =>
      `for (var i = 0u; i < bound; i++) { if bound > ${i}u { ${createExchange(i)}`;
    return createKernel(repeatLines(count, openLevel) + '} }'.repeat(count));
  }),
  defineWgslShape('Local variables', 300, (count) => {
    const declarations = repeatLines(count, (i) => `var v${i} = x; if bound > ${i}u { v${i} = data[${i}]; }`);
    return createKernel(`${declarations}\n${createExchange(0)}\n${repeatLines(count, (i) => `x ^= v${i};`)}`);
  }),
  defineWgslShape('Workgroup variables', 300, (count) =>
    createKernel(
      repeatLines(count, (i) => `if lane == 0u { v${i} = x; } workgroupBarrier(); x += v${i};`),
      repeatLines(count, (i) => `var<workgroup> v${i}: u32;`),
    ),
  ),
  defineWgslShape('Switch cases', 300, (count) => {
    const cases = repeatLines(count, (i) => `case ${i}u: { ${createExchange(i)} }`);
    return createKernel(`switch bound {\n${cases}\ndefault: {} }`);
  }),
  defineWgslShape('Functions', 200, (count) =>
    createKernel(
      repeatLines(count, (i) => `x = f${i}(lane, x);`),
      repeatLines(count, (i) => `fn f${i}(lane: u32, y: u32) -> u32 { var x = y; ${createExchange(i)} return x; }`),
    ),
  ),
  defineWgslShape('Entry points', 50, (count) =>
    [WGSL_GLOBALS, repeatLines(count, (i) => createEntryPoint(`main${i}`, createExchange(i)))].join('\n'),
  ),
  defineWgslShape('Chain of calls', 500, (count) => createCallTree(count, 1)),
  defineWgslShape('Exponential call graph', 30, (count) => createCallTree(count, 2)),
  defineWgslShape('Dependency chain', 2000, (count) => {
    const chain = repeatLines(count, (i) => `let v${i + 1} = v${i} * 3u + ${i}u;`);
    return createKernel(`let v0 = x;\n${chain}\ntile[v${count} % 64u] = x; workgroupBarrier(); x = tile[lane];`);
  }),
  defineSpirvShape('Chain of access chains', 2000, (count) => {
    const createLink = (i: number): string =>
      `%p${i + 1}: ptr<Workgroup,u32> = AccessChain %p${i}\nStore %p${i + 1} %lane`;
    return `%p0: ptr<Workgroup,u32> = AccessChain %tile %lane
${repeatLines(count, createLink)}
%element: ptr<Workgroup,u32> = AccessChain %p${count}`;
  }),
  defineSpirvShape('Nested divergent branches', 100, (count) => {
    const openLevel = (i: number): string => `%c${i}: bool = UGreaterThan %lane u32(${i})
SelectionMerge %merge${i} None\nBranchConditional %c${i} %then${i} %merge${i}\n%then${i}:\nStore %element u32(${i})`;
    const closeLevel = (i: number): string => `Branch %merge${count - 1 - i}\n%merge${count - 1 - i}:`;
    return `%element: ptr<Workgroup,u32> = AccessChain %tile %lane
${repeatLines(count, openLevel)}\n${repeatLines(count, closeLevel)}`;
  }),
];
