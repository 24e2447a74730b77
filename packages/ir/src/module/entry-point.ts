import type { ExecutionMode } from '../grammar/grammar.generated.ts';
import type { ShaderFunction } from './function.ts';
import type { Instruction, Operand } from './instruction.ts';

const STAGES = {
  Vertex: 'vertex',
  TessellationControl: 'tessellation-control',
  TessellationEvaluation: 'tessellation-evaluation',
  Geometry: 'geometry',
  Fragment: 'fragment',
  GLCompute: 'compute',
  Kernel: 'kernel',
  TaskNV: 'task',
  TaskEXT: 'task',
  MeshNV: 'mesh',
  MeshEXT: 'mesh',
  RayGenerationKHR: 'ray-generation',
  IntersectionKHR: 'intersection',
  AnyHitKHR: 'any-hit',
  ClosestHitKHR: 'closest-hit',
  MissKHR: 'miss',
  CallableKHR: 'callable',
} as const;

/** A shader stage. */
export type Stage = (typeof STAGES)[keyof typeof STAGES] | 'unknown';

/** One dimension of a workgroup: a number, or the specialisation constant that decides it. */
export type WorkgroupDimension = number | Instruction;

/** The typed view of an `EntryPoint` instruction. */
export class EntryPoint {
  /** Creates the view. */
  constructor(
    /** The `EntryPoint` instruction. */
    readonly instruction: Instruction,
  ) {}

  /** The name by which a pipeline selects the entry point. */
  get name(): string {
    return this.instruction.getString(2);
  }

  /** The shader stage. */
  get stage(): Stage {
    return STAGES[this.instruction.getString(0) as keyof typeof STAGES] ?? 'unknown';
  }

  /** The function at which execution starts. */
  get function(): ShaderFunction {
    return this.instruction.getOperand(1).function!;
  }

  /** The variables that the entry point lists: inputs and outputs, and from SPIR-V 1.4 all globals that it uses. */
  get interfaceVariables(): Instruction[] {
    return this.instruction.getIdOperands(3);
  }

  /** Whether the invocations of a workgroup or patch share their outputs. */
  get hasSharedOutputs(): boolean {
    return this.stage === 'tessellation-control' || this.stage === 'task' || this.stage === 'mesh';
  }

  /** Returns the operands of the execution mode `mode`, if the entry point has it. */
  getExecutionMode(mode: ExecutionMode): readonly Operand[] | undefined {
    const { declaration, module } = this.function;
    const matches = ({ operands }: Instruction): boolean => operands[0] === declaration && operands[1] === mode;
    return module.sections.executionModes.toArray().find(matches)?.operands.slice(2);
  }

  /** Returns the size of a workgroup, or of a tessellation patch. The `WorkgroupSize` built-in overrides `LocalSize`. */
  getWorkgroupSize(): [WorkgroupDimension, WorkgroupDimension, WorkgroupDimension] | undefined {
    if (this.stage === 'tessellation-control') {
      const vertexCount = this.getExecutionMode('OutputVertices')?.[0];
      return typeof vertexCount === 'number' ? [vertexCount, 1, 1] : undefined;
    }
    if (!['compute', 'kernel', 'task', 'mesh'].includes(this.stage)) return undefined;
    const operands =
      this.getBuiltInSize() ?? this.getExecutionMode('LocalSizeId') ?? this.getExecutionMode('LocalSize');
    if (operands?.length !== 3) return undefined;
    const [x, y, z] = operands.map((size) => (typeof size === 'object' ? (size.asInteger() ?? size) : Number(size)));
    return [x!, y!, z!];
  }

  private getBuiltInSize(): readonly Operand[] | undefined {
    for (const { opcode, operands } of this.function.module.sections.decorations) {
      if (opcode !== 'Decorate' || operands[1] !== 'BuiltIn' || operands[2] !== 'WorkgroupSize') continue;
      const target = operands[0] as Instruction;
      if (target.opcode === 'Variable') continue;
      // An expression that yields the whole vector decides all three dimensions.
      return target.opcode.endsWith('ConstantComposite') ? target.operands : [target, target, target];
    }
    return undefined;
  }
}
