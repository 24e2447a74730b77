import {
  ACQUIRE_SIDE,
  areBarriersEqual,
  type BarrierFields,
  createAnalysisProvider,
  encodeMemorySemantics,
  encodeScope,
  getFencedModes,
  InputError,
  type Instruction,
  type Scope,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { BarrierDecoder } from './barrier-decoding.ts';

/** The operands of one SPIR-V barrier: three for a `ControlBarrier`, two for a `MemoryBarrier`. */
export type EncodedBarrier = readonly Instruction[];

/** Chooses the SPIR-V instructions for scoped and legacy barriers. It declares the constants that they need. */
export class BarrierEncoder {
  private readonly decoder: BarrierDecoder;
  private readonly functionsWithoutWorkgroupScope: ReadonlySet<ShaderFunction>;

  constructor(private readonly module: ShaderModule) {
    this.decoder = new BarrierDecoder(module);
    this.functionsWithoutWorkgroupScope = new Set(listFunctionsWithoutWorkgroupScope(module));
  }

  /** Returns the SPIR-V barriers for the intrinsic `instruction`: none if it does nothing. */
  encodeIntrinsic(instruction: Instruction): EncodedBarrier[] {
    const fields = instruction.getEffects().barrier;
    if (!fields)
      throw new InputError(
        `SPIR-V cannot express the intrinsic ${instruction.describe()}: write the text form instead`,
      );
    const original = instruction.opcode === 'barrier' && this.decoder.decodeBarrier(instruction);
    if (original && areBarriersEqual(original, fields)) return [instruction.getIdOperands()];

    const barriers = [fields];
    if (instruction.opcode === 'control_barrier') barriers.push(...getAcquiresBefore(instruction));
    return barriers.flatMap((barrier) => this.encodeFields(barrier, instruction));
  }

  private encodeFields(fields: BarrierFields, instruction: Instruction): EncodedBarrier[] {
    const { executionScope, semantics } = fields;
    const mask = encodeMemorySemantics({ semantics, modes: getFencedModes(fields) }, this.module);
    const ordersMemory = mask !== 0 && fields.memoryScope !== 'invocation';
    if (executionScope === 'none' && !ordersMemory) return [];
    // Invocation is the one memory scope that every stage allows.
    const memoryScope = ordersMemory ? this.getAllowedScope(fields.memoryScope, instruction) : 'invocation';
    const values = [encodeScope(memoryScope), ordersMemory ? mask : 0];
    if (executionScope !== 'none') values.unshift(encodeScope(executionScope));
    return [values.map((value) => this.module.constants.getUint(value))];
  }

  /** Returns the scope that Vulkan's rules allow in place of `scope`, and that covers the same invocations. */
  private getAllowedScope(scope: Scope, instruction: Instruction): Scope {
    const { module } = this;
    const isTooNarrow = scope === 'workgroup' && this.functionsWithoutWorkgroupScope.has(instruction.function!);
    if (!isTooNarrow && scope !== 'device' && scope !== 'queue-family') return scope;
    if (!module.usesVulkanMemoryModel) return 'device';
    return scope === 'device' && module.hasCapability('VulkanMemoryModelDeviceScope') ? 'device' : 'queue-family';
  }
}

/** Returns the functions that run in a stage for which Vulkan forbids workgroup memory scope. */
function listFunctionsWithoutWorkgroupScope(module: ShaderModule): ShaderFunction[] {
  const allowedStages = ['compute', 'kernel', 'task', 'mesh'];
  if (module.usesVulkanMemoryModel) allowedStages.push('tessellation-control');
  const roots = module.entryPoints.filter(({ stage }) => !allowedStages.includes(stage)).map((entry) => entry.function);
  if (roots.length === 0) return [];
  return createAnalysisProvider(module)
    .get('call-graph')
    .getReachableFunctions(...roots);
}

/**
 * Lowering puts the whole fence before `control_barrier`, which suits hardware. SPIR-V orders a later access only by an
 * acquire after the control barrier, so the acquire halves of those fences are repeated there.
 */
function getAcquiresBefore(controlBarrier: Instruction): BarrierFields[] {
  const acquires: BarrierFields[] = [];
  for (let instruction = controlBarrier.previous; instruction; instruction = instruction.previous) {
    const { barrier, isControlBarrier } = instruction.getEffects();
    if (isControlBarrier) break;
    if (!barrier?.semantics.hasAny(ACQUIRE_SIDE)) continue;
    const acquire = { ...barrier, semantics: barrier.semantics.intersection(ACQUIRE_SIDE) };
    if (!acquires.some((other) => areBarriersEqual(other, acquire))) acquires.unshift(acquire);
  }
  return acquires;
}
