/**
 * The shader IR with its builder, effects, analyses, validator, text form and pass manager.
 * @module @fenceline/ir
 */
export { InputError, isInputError, type SourceLocation } from './errors.ts';
export type { FlagSet } from './flag-set.ts';
export { Builder } from './builder.ts';

export type {
  BuiltIn,
  Capability,
  Decoration,
  ExecutionMode,
  GlslOpcode,
  SpirvOpcode,
  StorageClass,
} from './grammar/grammar.generated.ts';
export * from './grammar/opcodes.ts';
export * from './grammar/operand-cursor.ts';
export * from './grammar/operand-kinds.ts';

export type { AccessChainStep } from './module/access-chain.ts';
export * from './module/assembler.ts';
export type { Block } from './module/block.ts';
export { cloneFunction, cloneInstruction, cloneModule, type CloneObserver } from './module/clone.ts';
export { type ConstantPool, decodeScalar, encodeScalar, type Scalar } from './module/constants.ts';
export { isLineRecord } from './module/debug-records.ts';
export type { EntryPoint, Stage, WorkgroupDimension } from './module/entry-point.ts';
export type { ShaderFunction } from './module/function.ts';
export * from './module/half-float.ts';
export type { Instruction, Operand } from './module/instruction.ts';
export type { InstructionList } from './module/instruction-list.ts';
export type { SectionName } from './module/layout.ts';
export * from './module/module.ts';
export * from './module/specialize.ts';
export {
  getElementType,
  getPointeeType,
  getStorageClass,
  type TypeDescription,
  type TypePool,
} from './module/types.ts';

export type { Barrier } from './memory/barrier.ts';
export { type Effects, type EffectsDescription, mergeEffects, NO_EFFECTS, UNKNOWN_EFFECTS } from './memory/effects.ts';
export * from './memory/intrinsics.ts';
export type { AccessExtent, AtomicOrdering, MemoryAccess } from './memory/memory-access.ts';
export * from './memory/model.ts';
export * from './memory/pointer-origin.ts';
export * from './memory/spirv-encoding.ts';

export type * from './analyses/analysis.ts';
export { createAnalysisProvider } from './analyses/analysis-cache.ts';
export type { CallEffects } from './analyses/call-effects.ts';
export type { CallGraph } from './analyses/call-graph.ts';
export type { ControlFlowGraph } from './analyses/control-flow-graph.ts';
export * from './analyses/depth-first.ts';
export type { DominatorTree } from './analyses/dominance.ts';
export type { InstructionIndices } from './analyses/instruction-indices.ts';
export type { Liveness } from './analyses/liveness.ts';
export type { Construct, StructureTree } from './analyses/structure.ts';

export * from './validation/validator.ts';
export * from './text/parser.ts';
export * from './text/printer.ts';

export {
  formatOptionValue,
  getOptionChoices,
  type OptionDefinition,
  type OptionSchema,
  type OptionValues,
} from './passes/options.ts';
export type * from './passes/backend.ts';
export type { LoweredEntryPoint, LowerOptions, ResolvedTarget, SelectedInstruction } from './passes/lowering.ts';
export * from './passes/pass.ts';
export * from './passes/pass-manager.ts';
export * from './passes/pipeline.ts';
export type { PassDiagnostic, PassEvent, PassObserver, RunOptions, RunResult } from './passes/pipeline-run.ts';
export type * from './passes/plugin.ts';
export type { Schedule, ScheduledPass, ScheduledRepeat } from './passes/schedule.ts';
export * from './validation/invalid-input.ts';
