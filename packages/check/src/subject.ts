import { type EntryPoint, getPointerRoot, type Instruction } from '@fenceline/ir';
import { CompiledShader, getCondition, isInvocationId, type Triple } from '@fenceline/sim';
import { GuessFactory } from './guess.ts';
import { type Parameter, type Resource, ShaderInputs } from './inputs.ts';
import { chooseSpecialization, describeSpecConstant, type Specialization } from './specialization.ts';
import type { CheckOptions } from './types.ts';

const SUBGROUP_SIZES = [32, 4, 8, 16, 64, 128];
const DEFAULT_WORKGROUP_COUNT = 2;

/** The guessed inputs that some values depend on. */
export interface Influences {
  readonly parameters: readonly Parameter[];
  readonly resources: readonly Resource[];
}

function getBuiltIn(source: Instruction): unknown {
  return source.opcode === 'Load' ? getPointerRoot(source.getOperand(0)).getDecoration('BuiltIn')?.[0] : undefined;
}

/** One entry point under check: its compiled code, and what is known about it before any run. */
export class Subject {
  readonly specialization: Specialization;
  readonly shader: CompiledShader;
  readonly inputs: ShaderInputs;
  readonly factory: GuessFactory;
  /** The barriers that are not dead under the specialisation. */
  readonly barriers: Instruction[] = [];
  readonly accesses: readonly Instruction[];
  /** The conditions of the branches that decide which barriers and accesses execute. */
  readonly conditions: Instruction[] = [];
  /** What those conditions and the addresses depend on. */
  readonly sources: readonly Instruction[];
  readonly influences: Influences;
  readonly usesSubgroups: boolean;
  readonly subgroupSizes: readonly number[];
  readonly assumptions: string[] = [];
  /** The axes along which the shader tells its workgroup from the others. */
  readonly workgroupAxes: readonly number[];

  constructor(
    entryPoint: EntryPoint,
    readonly options: CheckOptions,
    change?: readonly [specId: string, value: number],
  ) {
    this.specialization = chooseSpecialization(entryPoint, options, change);
    const { values: specialization } = this.specialization;
    const { workgroupSize, buffers } = options;
    const allowAliasing = buffers?.some(({ bindings }) => bindings.length > 1);
    this.shader = new CompiledShader(entryPoint.function.module, {
      entryPoint: entryPoint.name,
      specialization,
      workgroupSize,
      allowAliasing,
      addressesOnly: true,
    });
    this.inputs = new ShaderInputs(this.shader);
    this.accesses = this.shader.listCheckedAccesses();
    this.collectControl();
    const { dependences } = this.shader;
    const roots = [...this.conditions, ...this.accesses.flatMap((access) => dependences.getAddressOperands(access))];
    this.sources = dependences.getSources(roots);
    this.workgroupAxes = this.findWorkgroupAxes();
    const [axis] = this.workgroupAxes;
    const count = [0, 1, 2].map((index) => (index === (axis ?? 0) ? DEFAULT_WORKGROUP_COUNT : 1)) as unknown as Triple;
    this.factory = new GuessFactory(this.shader, this.inputs, options, options.workgroupCount ?? count);
    this.influences = this.resolveSources(this.sources);
    this.usesSubgroups = this.dependsOnSubgroups();
    this.subgroupSizes = options.subgroupSizes ?? this.chooseSubgroupSizes();
  }

  /** Returns the guessed inputs that `values` are computed from, the nearest first. */
  findInfluences(values: Iterable<Instruction>): Influences {
    return this.resolveSources(this.shader.dependences.getSources(values));
  }

  /** Whether `value` may differ within a workgroup through the invocation's id. */
  isVarying(value: Instruction): boolean {
    return this.shader.dependences
      .getSources([value])
      .some(
        (source) => isInvocationId(source) || source.opcode.startsWith('Atomic') || source.opcode.startsWith('Group'),
      );
  }

  /** Whether `accesses` tell invocations apart only by subgroup and lane, so that a subgroup barrier may order them. */
  isAddressedBySubgroup(accesses: readonly Instruction[]): boolean {
    const { dependences } = this.shader;
    const ids = dependences
      .getSources(accesses.flatMap((access) => dependences.getAddressOperands(access)))
      .filter(isInvocationId);
    return ids.length > 0 && ids.every((id) => String(getBuiltIn(id)).startsWith('Subgroup'));
  }

  /** Whether `source` queries a size that the host has given. */
  isKnownSize(source: Instruction): boolean {
    if (!this.options.resourceSizes || !/^(ArrayLength|ImageQuerySize)/.test(source.opcode)) return false;
    const sizes = this.inputs.resolveSource(source).map((input) => this.factory.findSize(input as Resource));
    return sizes.length > 0 && sizes.every((given) => (given?.size ?? given?.extent) !== undefined);
  }

  /** Whether the runs leave out some workgroups. */
  get isSampled(): boolean {
    const [x, y, z] = this.factory.workgroupCount;
    return x * y * z > (this.options.maxWorkgroupCount ?? Infinity);
  }

  private resolveSources(sources: readonly Instruction[]): Influences {
    const unknown = sources.filter((source) => !this.isKnownSize(source));
    const inputs = [...new Set(unknown.flatMap((source) => this.inputs.resolveSource(source)))].filter(
      (input) => !this.factory.isFixed(input),
    );
    return {
      parameters: inputs.filter((input) => 'resource' in input),
      resources: inputs.filter((input): input is Resource => !('resource' in input)),
    };
  }

  private collectControl(): void {
    const { shader } = this;
    for (const { blocks } of shader.dependences.functions) {
      for (const block of blocks) {
        if (!shader.isReachable(block.label)) continue;
        const condition = getCondition(block);
        if (condition && shader.isBranching(block)) this.conditions.push(condition);
        for (const instruction of block)
          if (instruction.definition.intrinsic && instruction.getEffects().barrier) this.barriers.push(instruction);
      }
    }
  }

  private findWorkgroupAxes(): number[] {
    const axes = this.sources.flatMap((source) => {
      if (!['WorkgroupId', 'GlobalInvocationId', 'PrimitiveId'].includes(getBuiltIn(source) as string)) return [];
      const pointer = source.getOperand(0);
      if (pointer.opcode !== 'Variable') return [pointer.getOperand(1).asInteger() ?? 0];
      return source.getUsers().map((user) => (user.opcode === 'CompositeExtract' ? user.getLiteral(1) : 0));
    });
    return [0, 1, 2].filter((axis) => axes.includes(axis));
  }

  private dependsOnSubgroups(): boolean {
    const isSubgroupSource = (source: Instruction): boolean =>
      /Subgroup/.test(String(getBuiltIn(source))) || /^(Group|Subgroup|Cooperative)/.test(source.opcode);
    const isSubgroupAccess = (access: Instruction): boolean =>
      access.asMemoryAccess()?.atomicOrdering?.scope === 'subgroup' || isSubgroupSource(access);
    const isSubgroupBarrier = (barrier: Instruction): boolean => {
      const { executionScope, memoryScope } = barrier.getEffects().barrier!;
      return executionScope === 'subgroup' || memoryScope === 'subgroup';
    };
    return (
      this.sources.some(isSubgroupSource) ||
      this.accesses.some(isSubgroupAccess) ||
      this.barriers.some(isSubgroupBarrier)
    );
  }

  private chooseSubgroupSizes(): number[] {
    if (!this.usesSubgroups) return SUBGROUP_SIZES.slice(0, 1);
    const { constants, workgroupSize, entryPoint } = this.shader;
    // The host may specialise such a constant to the device's subgroup size, and then no other size matches the default.
    const dimensions = new Set(
      entryPoint
        .getWorkgroupSize()
        ?.map((size) => (typeof size === 'object' ? size.getDecoration('SpecId')?.[0] : undefined)),
    );
    const candidates = this.specialization.freeConstants.filter(
      (constant) => this.sources.includes(constant) && !dimensions.has(constant.getDecoration('SpecId')![0]),
    );
    const sizeConstant = [32, 64].flatMap((size) =>
      candidates.filter((constant) => constants.getValue(constant) === size),
    )[0];
    if (sizeConstant) {
      const size = Number(constants.getValue(sizeConstant));
      this.assumptions.push(`the subgroup size matches ${describeSpecConstant(sizeConstant, size)}`);
      return [size];
    }
    const invocationCount = workgroupSize[0] * workgroupSize[1] * workgroupSize[2];
    return SUBGROUP_SIZES.filter((size) => size === SUBGROUP_SIZES[0] || size < 4 * invocationCount);
  }
}
