/**
 * SPIR-V cannot pass a pointer into a composite or a buffer to a function. So a function is lowered once for each
 * shape of its pointer and handle arguments, and receives the root variable (if local) and the indices instead.
 */
import type { Instruction, ShaderFunction } from '@fenceline/ir';
import { VOID } from '../semantics/types.ts';
import type { FunctionDeclaration } from '../syntax/ast.ts';
import type { ModuleEmitter } from './module-emitter.ts';
import { createReference, type Reference } from './references.ts';

/** What an identifier or an argument stands for. */
export type Binding = Instruction | Reference;

export interface FunctionInstance {
  declaration: FunctionDeclaration;
  target: ShaderFunction;
  parameters: Binding[];
}

/** Bounds the instances beyond one per function, whose number can be exponential in the size of the source. */
const MAX_EXTRA_INSTANCE_COUNT = 10_000;

function isReference(binding: Binding): binding is Reference {
  return 'root' in binding;
}

/** Returns `binding` with `replace` applied to each value that is passed at run time. */
function mapRuntimeValues(binding: Binding, replace: (value: Instruction) => Instruction): Binding {
  if (!isReference(binding)) return replace(binding);
  const { root, storageClass, type, steps, bytes } = binding;
  return createReference(
    storageClass === 'Function' ? replace(root) : root,
    storageClass,
    type,
    steps.map((step) => (step.isMember ? step : { index: replace(step.index), isMember: false })),
    bytes && { unit: bytes.unit, offset: replace(bytes.offset), end: bytes.end && replace(bytes.end) },
  );
}

export function getRuntimeValues(bindings: Binding[]): Instruction[] {
  const values: Instruction[] = [];
  for (const binding of bindings) mapRuntimeValues(binding, (value) => (values[values.length] = value));
  return values;
}

function getShapeKey(binding: Binding): string {
  if (!isReference(binding)) return '';
  const { root, storageClass, steps, bytes } = binding;
  const path = steps.map(({ index, isMember }) => (isMember ? index.id : index.type!.id));
  return `${storageClass === 'Function' ? root.type!.id : root.id}:${path.join('.')}${bytes?.end ? '!' : ''}`;
}

export class InstanceTable {
  /** Grows while it is lowered, so that call depth does not consume stack. */
  readonly instances: FunctionInstance[] = [];
  private readonly globals: ModuleEmitter;
  private readonly instancesByKey = new Map<string, FunctionInstance>();

  constructor(globals: ModuleEmitter) {
    this.globals = globals;
  }

  getInstance(declaration: FunctionDeclaration, bindings: Binding[]): FunctionInstance {
    const key = `${declaration.start} ${bindings.map(getShapeKey).join()}`;
    let instance = this.instancesByKey.get(key);
    if (!instance) {
      instance = this.createInstance(declaration, bindings);
      this.instancesByKey.set(key, instance);
      this.instances.push(instance);
    }
    return instance;
  }

  private createInstance(declaration: FunctionDeclaration, bindings: Binding[]): FunctionInstance {
    const { module, types, file, program } = this.globals;
    if (this.instances.length > program.functions.length + MAX_EXTRA_INSTANCE_COUNT) {
      throw file.createError(
        declaration.nameSpan,
        `the distinct pointer and texture arguments of calls exceed the limit of ${MAX_EXTRA_INSTANCE_COUNT}`,
      );
    }
    const resultType = types.getType(declaration.stage ? VOID : declaration.type);
    const functionType = types.getFunctionType(
      resultType,
      getRuntimeValues(bindings).map(({ type }) => type!),
    );
    const target = module.addFunction(module.createInstruction('Function', resultType, [0, functionType]));
    target.declaration.location = file.getLocation(declaration.nameSpan);
    module.setName(target.declaration, declaration.name.text);
    const parameters = bindings.map((binding, index) => {
      const { name, nameSpan } = declaration.parameters[index]!;
      return mapRuntimeValues(binding, (value) => {
        const parameter = module.createInstruction('FunctionParameter', value.type, []);
        parameter.location = file.getLocation(nameSpan);
        target.parameters.insert(parameter);
        module.setName(parameter, name.text);
        return parameter;
      });
    });
    return { declaration, target, parameters };
  }
}
