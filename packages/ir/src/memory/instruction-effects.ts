import type { OpcodeDefinition } from '../grammar/opcodes.ts';
import type { Instruction } from '../module/instruction.ts';
import { createEffects, type Effects, NO_EFFECTS, UNKNOWN_EFFECTS } from './effects.ts';
import type { MemoryAccess } from './memory-access.ts';
import { ACQUIRE_SIDE, BUFFER_MODES, MEMORY_MODES, NO_MODES, RELEASE_SIDE, SYNCHRONIZABLE_MODES } from './model.ts';

const CONVERGENT = createEffects({ isConvergent: true });
const SIDE_EFFECT = createEffects({ hasSideEffects: true });
const READS_INPUT = createEffects({ reads: ['input'], isConvergent: true });
const EXTERNAL_MODES = BUFFER_MODES.union(['image', 'atomic-counter', 'output']);

/**
 * The effects of the SPIR-V operations that have no memory access view, by a pattern on the opcode. The first match
 * applies; an opcode with no match and no pure class may do anything.
 */
const EFFECTS_BY_PATTERN: readonly (readonly [RegExp, Effects])[] = [
  [/^CooperativeMatrix(MulAdd|Reduce|Convert|Transpose|PerElementOp)|CoopMatQCOM$/, CONVERGENT],
  [/^(GroupNonUniform|Subgroup\w+KHR$|DPd|Fwidth|ImageQueryLod$)|^Image\w*Sample\w*ImplicitLod$/, CONVERGENT],
  [/^Group(All|Any|Broadcast|[IFUS](Add|Min|Max|Mul)|Bitwise|Logical)/, CONVERGENT],
  // Sampled images cannot be written while a shader runs.
  [
    /^(SampledImage|Image|Image(Sparse)?(Sample\w+Lod|Fetch|Gather|DrefGather|TexelsResident)|ImageQuery\w+)$/,
    NO_EFFECTS,
  ],
  [/^(Untyped)?(Variable|(InBounds)?(Ptr)?AccessChain|ArrayLength|ImageTexelPointer)(KHR)?$/, NO_EFFECTS],
  [/^(Nop|Undef|Phi|Label|SizeOf|Ptr(Equal|NotEqual|Diff)|RawAccessChainNV|ExpectKHR|FunctionParameter)$/, NO_EFFECTS],
  [/^(CooperativeMatrixLength|FDot\d|CreateTensor|Tensor(Layout|View))\w+$/, NO_EFFECTS],
  [/^(Branch|BranchConditional|Switch|Return|ReturnValue|Unreachable|SelectionMerge|LoopMerge)$/, SIDE_EFFECT],
  [/^(FunctionCall|ReadClockKHR|IsHelperInvocationEXT|AssumeTrueKHR)$/, SIDE_EFFECT],
  // Stores before a discard take effect, and those after it do not.
  [/^(Kill|TerminateInvocation)$/, createEffects({ reads: EXTERNAL_MODES, mayDiscard: true })],
  [/^DemoteToHelperInvocation$/, createEffects({ reads: EXTERNAL_MODES, writes: EXTERNAL_MODES, mayDiscard: true })],
  // Emitting a vertex consumes the outputs and leaves them undefined.
  [/^(Emit(Stream)?Vertex|End(Stream)?Primitive)$/, createEffects({ reads: EXTERNAL_MODES, writes: ['output'] })],
  [
    /^(Begin|End)InvocationInterlockEXT$/,
    createEffects({ acquires: SYNCHRONIZABLE_MODES, releases: SYNCHRONIZABLE_MODES }),
  ],
  [/^SetMeshOutputsEXT$/, createEffects({ reads: ['output'], writes: ['output'], isConvergent: true })],
];

const PURE_CATEGORIES = new Set([
  'Arithmetic',
  'Bit',
  'Composite',
  'Constant-Creation',
  'Conversion',
  'Relational_and_Logical',
  'Type-Declaration',
]);

const effectsByDefinition = new Map<OpcodeDefinition, Effects>();

function getOpcodeEffects(definition: OpcodeDefinition): Effects {
  let effects = effectsByDefinition.get(definition);
  if (effects) return effects;
  const { intrinsic, name, category } = definition;
  if (intrinsic) effects = intrinsic.effects && createEffects(intrinsic.effects);
  else effects = EFFECTS_BY_PATTERN.find(([pattern]) => pattern.test(name))?.[1];
  effects ??= PURE_CATEGORIES.has(category) ? NO_EFFECTS : UNKNOWN_EFFECTS;
  effectsByDefinition.set(definition, effects);
  return effects;
}

const PLAIN_READS = new Map(MEMORY_MODES.map((mode) => [mode, createEffects({ reads: [mode] }, true)]));
const PLAIN_WRITES = new Map(MEMORY_MODES.map((mode) => [mode, createEffects({ writes: [mode] }, true)]));

function getAccessEffects(accesses: readonly MemoryAccess[]): Effects {
  let [reads, writes, acquires, releases] = [NO_MODES, NO_MODES, NO_MODES, NO_MODES];
  for (const access of accesses) {
    const modes = NO_MODES.union([access.mode]);
    const fencedModes = modes.hasAny(BUFFER_MODES) ? BUFFER_MODES : modes;
    const ordering = access.atomicOrdering;
    if (access.isRead) reads = reads.union(modes);
    if (access.isWrite) writes = writes.union(modes);
    if (access.visibleScope !== 'none') acquires = acquires.union(fencedModes);
    if (access.availableScope !== 'none') releases = releases.union(fencedModes);
    if (ordering?.semantics.hasAny(ACQUIRE_SIDE)) acquires = acquires.union(ordering.modes);
    if (ordering?.semantics.hasAny(RELEASE_SIDE)) releases = releases.union(ordering.modes);
  }
  const isConvergent = accesses.some((access) => access.isCollective);
  const hasSideEffects = accesses.some((access) => access.isAtomic || access.isVolatile);
  return createEffects({ reads, writes, acquires, releases, isConvergent, hasSideEffects }, true);
}

function getExtendedEffects(instruction: Instruction): Effects {
  const { glslOpcode } = instruction;
  if (glslOpcode) return glslOpcode.startsWith('InterpolateAt') ? READS_INPUT : NO_EFFECTS;
  return instruction.getOperand(0).getString(0).startsWith('NonSemantic.') ? SIDE_EFFECT : UNKNOWN_EFFECTS;
}

/** Returns the effects of `instruction`, less those of the functions that it calls. */
export function getOwnEffects(instruction: Instruction): Effects {
  const opcodeEffects = getOpcodeEffects(instruction.definition);
  if (opcodeEffects !== UNKNOWN_EFFECTS) return opcodeEffects;
  const { opcode, operands } = instruction;
  if (opcode === 'barrier') return createEffects({ barrier: instruction.asBarrier()!.fields });

  const accesses = instruction.getMemoryAccesses();
  if (accesses.length === 0) return opcode === 'ExtInst' ? getExtendedEffects(instruction) : UNKNOWN_EFFECTS;
  const access = accesses[0]!;
  const hasNoMask = (opcode === 'Load' && operands.length === 1) || (opcode === 'Store' && operands.length === 2);
  if (hasNoMask && !access.isVolatile) return (access.isRead ? PLAIN_READS : PLAIN_WRITES).get(access.mode)!;
  return getAccessEffects(accesses);
}
