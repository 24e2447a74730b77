import {
  ACQUIRE_RELEASE,
  BARRIER,
  type BarrierFields,
  createAnalysisProvider,
  createBarrierFields,
  decodeMemorySemantics,
  decodeScope,
  getWiderScope,
  type Instruction,
  type Scope,
  type ShaderFunction,
  type ShaderModule,
  type Stage,
} from '@fenceline/ir';

const GLSLANG_GENERATOR = 8;
const SHADERC_GENERATOR = 13;

/** Decodes the barriers of one module. What a barrier means also depends on its stage and on the module's generator. */
export class BarrierDecoder {
  private readonly stagesByFunction = new Map<ShaderFunction, Stage>();
  private readonly isFromOldGlslang: boolean;

  constructor(private readonly module: ShaderModule) {
    const { entryPoints, generator } = module;
    const isGlslang = generator >>> 16 === GLSLANG_GENERATOR || generator >>> 16 === SHADERC_GENERATOR;
    this.isFromOldGlslang =
      isGlslang && (generator & 0xffff) < 3 && entryPoints.some(({ stage }) => stage === 'compute');
    const analyses = createAnalysisProvider(module);
    for (const entryPoint of entryPoints.filter(({ hasSharedOutputs }) => hasSharedOutputs)) {
      for (const callee of analyses.get('call-graph').getReachableFunctions(entryPoint.function)) {
        this.stagesByFunction.set(callee, entryPoint.stage);
      }
    }
  }

  /** Returns the stage that runs `instruction`, if it is one whose invocations share their outputs. */
  getSharedOutputStage(instruction: Instruction): Stage | undefined {
    return this.stagesByFunction.get(instruction.function!);
  }

  /** Decodes the SPIR-V operands of `instruction`. There are no fields when one is a specialisation constant. */
  decodeBarrier(instruction: Instruction): BarrierFields | undefined {
    const values = instruction.getIdOperands().map((operand) => operand.asInteger());
    if ((values.length !== 2 && values.length !== 3) || values.includes(undefined)) return undefined;
    const mask = values.at(-1)!;
    const executionScope = values.length === 3 ? decodeScope(values[0]!) : 'none';
    const memoryScope = decodeScope(values.at(-2)!);
    if (!executionScope || !memoryScope) return undefined;

    const fields = this.applyImpliedOrdering(instruction, mask, executionScope, memoryScope);
    const ordersMemory = !fields.semantics.isEmpty && !fields.modes.isEmpty;
    return ordersMemory ? fields : { ...fields, memoryScope: 'none' };
  }

  private applyImpliedOrdering(
    instruction: Instruction,
    mask: number,
    executionScope: Scope,
    memoryScope: Scope,
  ): BarrierFields {
    const { semantics, modes } = decodeMemorySemantics(mask, this.module);
    const fields = { executionScope, memoryScope, semantics, modes, isPinned: false };
    const stage = this.getSharedOutputStage(instruction);
    const outputModes = stage === 'task' ? (['output', 'task-payload'] as const) : (['output'] as const);
    if (executionScope === 'none') return modes.has('output') ? { ...fields, modes: modes.union(outputModes) } : fields;
    if (stage) {
      // In these stages a control barrier also orders the outputs, whatever its operands say.
      const scope =
        executionScope === 'subgroup'
          ? getWiderScope(memoryScope, 'subgroup')
          : getWiderScope(memoryScope, 'workgroup');
      return {
        ...fields,
        memoryScope: scope,
        semantics: semantics.union(ACQUIRE_RELEASE),
        modes: modes.union(outputModes),
      };
    }
    if (this.isFromOldGlslang && mask === 0 && (executionScope === 'workgroup' || executionScope === 'device')) {
      // Before its version 3, glslang gave barrier() no semantics, and at first the wrong scope.
      return createBarrierFields({
        executionScope: 'workgroup',
        memoryScope: 'workgroup',
        semantics: ACQUIRE_RELEASE,
        modes: ['shared'],
      });
    }
    return fields;
  }
}

function isSpirvBarrier({ opcode }: Instruction): boolean {
  return opcode === 'ControlBarrier' || opcode === 'MemoryBarrier';
}

/** Turns each `ControlBarrier` and `MemoryBarrier` among `instructions` into a scoped barrier, if its fields are known. */
export function liftBarriers(module: ShaderModule, instructions: readonly Instruction[]): void {
  if (instructions.length === 0) return;
  const decoder = new BarrierDecoder(module);
  for (const instruction of instructions) {
    const fields = isSpirvBarrier(instruction) && instruction.block ? decoder.decodeBarrier(instruction) : undefined;
    if (!fields) continue;
    const encoding = instruction.operands;
    instruction.rewrite(BARRIER, encoding);
    instruction.asBarrier()!.update(fields);
    instruction.setOperands(encoding);
  }
}

/** Turns the barriers whose operands `specializeModule` has made constant into scoped barriers, which passes can change. */
export function liftSpecializedBarriers(module: ShaderModule): void {
  const barriers: Instruction[] = [];
  module.forEachInstruction((instruction) => {
    if (isSpirvBarrier(instruction)) barriers.push(instruction);
  });
  liftBarriers(module, barriers);
}
