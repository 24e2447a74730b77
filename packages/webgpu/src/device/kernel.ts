import { getPointerMode, getPointerRoot, type Instruction, isInputError, type ShaderModule } from '@fenceline/ir';
import { readWgsl } from '@fenceline/wgsl';

/** What the wrapper needs to know about the bindings of a module, each as `SET:BINDING`. */
interface Reflection {
  readonly usedBindings: ReadonlySet<string>;
  /** It is absent if a write cannot be attributed to one binding. */
  readonly writtenBindings: ReadonlySet<string> | undefined;
  readonly computeEntryPoint: string | undefined;
}

function getBindingKey(variable: Instruction): string {
  return `${variable.getDecoration('DescriptorSet')?.[0]}:${variable.getDecoration('Binding')?.[0]}`;
}

function reflectModule(module: ShaderModule): Reflection {
  const writtenRoots: Instruction[] = [];
  module.forEachInstruction((instruction) => {
    for (const { pointer, isWrite } of instruction.getMemoryAccesses()) {
      if (isWrite && getPointerMode(pointer) === 'ssbo') writtenRoots.push(getPointerRoot(pointer));
    }
  });
  return {
    usedBindings: new Set(module.variables.map(getBindingKey)),
    writtenBindings: writtenRoots.every(({ opcode }) => opcode === 'Variable')
      ? new Set(writtenRoots.map(getBindingKey))
      : undefined,
    computeEntryPoint: module.entryPoints.find(({ stage }) => stage === 'compute')?.name,
  };
}

/** A compute entry point with the values of its overrides. Equal pipelines share one. */
export class Kernel {
  /** Identifies each dispatch that has been captured. */
  readonly dispatchKeys = new Set<string>();
  private reflection: Reflection | null | undefined;

  constructor(
    readonly name: string,
    readonly source: string,
    private readonly declaredEntryPoint: string | undefined,
    readonly overrides: Readonly<Record<string, number | boolean>>,
  ) {}

  get entryPoint(): string | undefined {
    return this.declaredEntryPoint ?? this.getReflection()?.computeEntryPoint;
  }

  mayUseBinding(set: number, binding: number): boolean {
    return this.getReflection()?.usedBindings.has(`${set}:${binding}`) ?? true;
  }

  mayWriteBinding(set: number, binding: number): boolean {
    return this.getReflection()?.writtenBindings?.has(`${set}:${binding}`) ?? true;
  }

  /** Returns `null` for a module that cannot be read. Its check reports the error. */
  private getReflection(): Reflection | null {
    if (this.reflection !== undefined) return this.reflection;
    this.reflection = null;
    try {
      this.reflection = reflectModule(
        readWgsl(this.source, { overrides: this.overrides, onDiagnostic: () => undefined }),
      );
    } catch (error) {
      if (!isInputError(error)) throw error;
    }
    return this.reflection;
  }
}
