/** The module under construction, with its module-scope variables. */
import { ShaderModule, type Instruction, type StorageClass } from '@fenceline/ir';
import { getOrCreate } from '../get-or-create.ts';
import type { Program } from '../semantics/check-module.ts';
import { getAttributeValue } from '../semantics/check-variables.ts';
import {
  createStructType,
  F16,
  getVectorType,
  roundUp,
  TypeFlag,
  U32,
  type AddressSpace,
  type Type,
} from '../semantics/types.ts';
import { Phase, type Expression, type Variable } from '../syntax/ast.ts';
import { createLiteral } from '../syntax/expression-parser.ts';
import type { SourceFile } from '../syntax/source-file.ts';
import { createReference, hasExplicitLayout, type ByteRange, type Reference } from './references.ts';
import { SpecConstantEmitter } from './spec-constants.ts';
import { TypeEmitter } from './type-emitter.ts';

const STORAGE_CLASSES: Record<AddressSpace, StorageClass> = {
  function: 'Function',
  private: 'Private',
  workgroup: 'Workgroup',
  uniform: 'Uniform',
  storage: 'StorageBuffer',
  immediate: 'PushConstant',
  handle: 'UniformConstant',
};

const HALF_CAPABILITIES = {
  StorageBuffer: 'StorageBuffer16BitAccess',
  Uniform: 'UniformAndStorageBuffer16BitAccess',
  PushConstant: 'StoragePushConstant16',
} as const;

export class ModuleEmitter {
  readonly module = new ShaderModule();
  readonly program: Program;
  readonly file: SourceFile;
  readonly types: TypeEmitter;
  readonly specConstants: SpecConstantEmitter;
  readonly variables = new Map<Variable, Reference>();
  private readonly uniformLayouts = new Map<Type, boolean>();

  constructor(program: Program) {
    const { module } = this;
    this.program = program;
    this.file = program.unit.file;
    this.types = new TypeEmitter(module, (count) => this.specConstants.lowerCount(count));
    module.sourceLanguage = 'wgsl';
    module.addCapability('Shader');
    module.addGlobal('MemoryModel', undefined, ['Logical', 'GLSL450']);
    this.specConstants = new SpecConstantEmitter(module, this.types, program);
  }

  requireVersion(version: number): void {
    this.module.version = Math.max(this.module.version, version);
  }

  createVariable(storageClass: StorageClass, type: Instruction, name: string, initializer?: Instruction): Instruction {
    const operands = initializer ? [storageClass, initializer] : [storageClass];
    const variable = this.module.addGlobal('Variable', this.types.getPointerType(storageClass, type), operands);
    this.module.setName(variable, name);
    return variable;
  }

  /** Declares a module-scope variable on its first use. */
  getVariable(variable: Variable): Reference {
    return this.variables.get(variable) ?? getOrCreate(this.variables, variable, () => this.declareVariable(variable));
  }

  private declareVariable(variable: Variable): Reference {
    const { types } = this;
    const { type, initializer } = variable;
    const name = variable.name.text;
    const storageClass = STORAGE_CLASSES[variable.view!.space];
    const bytes = this.getByteRange(variable);
    const storeType = bytes ? this.getUnitArrayType(type, bytes.unit) : type;
    let reference;
    if (hasExplicitLayout(storageClass)) {
      const isWrapped = storeType.kind !== 'struct';
      const block = types.createStruct(
        isWrapped ? createStructType(`${name}_block`, [{ name, type: storeType }]) : storeType,
        true,
      );
      const steps = isWrapped ? [{ index: types.getUint(0), isMember: true }] : [];
      this.module.addDecoration(block, 'Block');
      if (storeType.flags & TypeFlag.F16) this.module.addCapability(HALF_CAPABILITIES[storageClass as 'Uniform']);
      reference = createReference(this.createVariable(storageClass, block, name), storageClass, type, steps, bytes);
    } else {
      const value = initializer?.phase === Phase.Constant ? initializer.value! : null;
      const initial = storageClass === 'UniformConstant' ? undefined : types.getConstant(value, storeType);
      reference = createReference(
        this.createVariable(storageClass, types.getType(storeType), name, initial),
        storageClass,
        type,
        [],
        bytes,
      );
    }
    this.decorateVariable(variable, reference.root);
    return reference;
  }

  private decorateVariable(variable: Variable, root: Instruction): void {
    const { module } = this;
    const { type, view } = variable;
    root.location = this.file.getLocation(variable.nameSpan);
    if (variable.attributes.length === 0) return;
    module.addDecoration(root, 'DescriptorSet', getAttributeValue(variable, 'group')!);
    module.addDecoration(root, 'Binding', getAttributeValue(variable, 'binding')!);
    const access =
      view!.space === 'storage' ? view!.access : type.kind === 'texture' && type.format ? type.access : undefined;
    if (access === 'read') module.addDecoration(root, 'NonWritable');
    if (access === 'write') module.addDecoration(root, 'NonReadable');
  }

  private getByteRange({ type, view }: Variable): ByteRange | undefined {
    const isUniform = view!.space === 'uniform';
    if (type.kind !== 'buffer' && (!isUniform || this.hasUniformLayout(type))) return undefined;
    const unit = isUniform ? getVectorType(U32, 4) : this.program.unit.extensions.has('f16') ? F16 : U32;
    const overrideSize =
      type.kind === 'buffer' && type.overrideCount && this.specConstants.lowerCount(type.overrideCount);
    return {
      unit,
      offset: this.types.getUint(0),
      end: overrideSize || (type.size ? this.types.getUint(type.size) : undefined),
    };
  }

  private getUnitArrayType(type: Type, unit: Type): Type {
    const size = type.kind === 'buffer' ? type.overrideCount : undefined;
    if (!size) return this.program.types.getArrayType(unit, Math.ceil(type.size / unit.size));
    const right = createLiteral(size, size.type, BigInt(unit.size));
    const count: Expression = { ...size, kind: 'binary', operator: '/', left: size, right, hasRightEffects: false };
    return this.program.types.getArrayType(unit, count);
  }

  /** Whether the type meets Vulkan's extended alignment rules, which are stricter than WGSL's. */
  private hasUniformLayout(type: Type): boolean {
    if (type.kind === 'matrix' || type.kind === 'array')
      return type.stride % 16 === 0 && this.hasUniformLayout(type.element);
    if (type.kind !== 'struct') return true;
    return getOrCreate(this.uniformLayouts, type, () =>
      type.members.every(({ type: member, offset }, index) => {
        if (member.kind === 'scalar' || member.kind === 'vector') return true;
        const nextOffset = type.members[index + 1]?.offset ?? Infinity;
        return offset % 16 === 0 && nextOffset >= offset + roundUp(member.size, 16) && this.hasUniformLayout(member);
      }),
    );
  }
}
