/** Lowers the inputs, outputs and execution modes of an entry point. */
import type { Capability, Decoration, Instruction, Operand } from '@fenceline/ir';
import { getOrCreate } from '../get-or-create.ts';
import { flattenInterface, type InterfaceAttributes, type InterfaceValue } from '../semantics/interface.ts';
import { F16, getVectorType, U32, VOID, type Type } from '../semantics/types.ts';
import { findAttribute, Phase, type FunctionDeclaration } from '../syntax/ast.ts';
import type { CodeEmitter } from './code-emitter.ts';
import { emitLoad, emitStore, selectElement } from './memory.ts';
import { createReference, type Reference } from './references.ts';

const EXECUTION_MODELS = { vertex: 'Vertex', fragment: 'Fragment', compute: 'GLCompute' };

const BUILTIN_VARIABLES: Record<string, [builtIn: string, capability?: Capability]> = {
  vertex_index: ['VertexIndex'],
  instance_index: ['InstanceIndex'],
  position: ['Position'],
  clip_distances: ['ClipDistance', 'ClipDistance'],
  front_facing: ['FrontFacing'],
  frag_depth: ['FragDepth'],
  primitive_index: ['PrimitiveId', 'Geometry'],
  sample_index: ['SampleId', 'SampleRateShading'],
  sample_mask: ['SampleMask'],
  local_invocation_id: ['LocalInvocationId'],
  local_invocation_index: ['LocalInvocationIndex'],
  global_invocation_id: ['GlobalInvocationId'],
  workgroup_id: ['WorkgroupId'],
  num_workgroups: ['NumWorkgroups'],
  subgroup_invocation_id: ['SubgroupLocalInvocationId', 'GroupNonUniform'],
  subgroup_size: ['SubgroupSize', 'GroupNonUniform'],
  subgroup_id: ['SubgroupId', 'GroupNonUniform'],
  num_subgroups: ['NumSubgroups', 'GroupNonUniform'],
};

const INTERPOLATION_DECORATIONS: Record<string, Decoration | undefined> = {
  flat: 'Flat',
  linear: 'NoPerspective',
  centroid: 'Centroid',
  sample: 'Sample',
};
const GRID_VECTOR = getVectorType(U32, 3);

export class StageInterface {
  private readonly code: CodeEmitter;
  private readonly declaration: FunctionDeclaration;
  private readonly target: Instruction;
  private readonly variables: Instruction[] = [];
  private readonly builtinInputs = new Map<string, Reference>();
  private readonly outputs: Reference[];
  private readonly workgroupSize: Instruction[] = [];

  /** `target` is the `Function` instruction of the entry point. */
  constructor(code: CodeEmitter, declaration: FunctionDeclaration, target: Instruction) {
    this.code = code;
    this.declaration = declaration;
    this.target = target;
    const { type, returnInterface, stage, name } = declaration;
    const results = type === VOID ? [] : flattenInterface(`${name.text}_result`, type, returnInterface);
    this.outputs = results.map((value) => this.declareVariable('Output', value));
    if (stage === 'fragment') this.addExecutionMode('OriginUpperLeft');
    if (stage === 'compute') this.declareWorkgroupSize();
  }

  /** Returns the value of the parameter at `index`. */
  loadParameter(index: number): Instruction {
    const { name, nameSpan, type } = this.declaration.parameters[index]!;
    const code = this.code.setSpan(nameSpan);
    const values = flattenInterface(name.text, type, this.declaration.parameterInterfaces[index]).map((value) => {
      const { builtin } = value.attributes!;
      if (builtin === 'global_invocation_index' || builtin === 'workgroup_index') return this.emitLinearIndex(builtin);
      return builtin
        ? this.loadBuiltin(builtin, value.type, value.name)
        : emitLoad(code, this.declareVariable('Input', value));
    });
    return type.kind === 'struct' ? code.emitValue('CompositeConstruct', type, ...values) : values[0]!;
  }

  storeResult(result: Instruction): void {
    const { code } = this;
    const isStruct = this.declaration.type.kind === 'struct';
    this.outputs.forEach((output, index) =>
      emitStore(code, output, isStruct ? code.emitExtract(result, output.type, index) : result),
    );
  }

  /** From SPIR-V 1.4, `usedVariables` must be listed too. */
  addEntryPoint(usedVariables: Instruction[]): void {
    const { name, stage } = this.declaration;
    this.code.module.addGlobal('EntryPoint', undefined, [
      EXECUTION_MODELS[stage!],
      this.target,
      name.text,
      ...this.variables,
      ...usedVariables,
    ]);
  }

  private addExecutionMode(...operands: Operand[]): void {
    this.code.module.addGlobal('ExecutionMode', undefined, [this.target, ...operands]);
  }

  private declareWorkgroupSize(): void {
    const { module, types, globals } = this.code;
    const { operands } = findAttribute(this.declaration.attributes, 'workgroup_size')!;
    this.workgroupSize.push(
      ...[0, 1, 2].map((index) =>
        operands[index] ? globals.specConstants.lowerCount(operands[index]) : types.getUint(1),
      ),
    );
    const isFixed = operands.every(({ phase }) => phase === Phase.Constant);
    // The `WorkgroupSize` built-in applies to every entry point of a module, and its alternative needs Vulkan 1.3.
    if (!isFixed && globals.program.functions.filter(({ stage }) => stage === 'compute').length > 1) {
      globals.requireVersion(0x10600);
      module.addGlobal('ExecutionModeId', undefined, [this.target, 'LocalSizeId', ...this.workgroupSize]);
      return;
    }
    this.addExecutionMode('LocalSize', ...this.workgroupSize.map((size) => size.asInteger() ?? 1));
    if (isFixed) return;
    const size = module.addGlobal('SpecConstantComposite', types.getType(GRID_VECTOR), [...this.workgroupSize]);
    module.addDecoration(size, 'BuiltIn', 'WorkgroupSize');
  }

  private loadBuiltin(builtin: string, type: Type, name = builtin): Instruction {
    const attributes = { builtin } as InterfaceAttributes;
    return emitLoad(
      this.code,
      getOrCreate(this.builtinInputs, builtin, () => this.declareVariable('Input', { name, type, attributes })),
    );
  }

  private emitLinearIndex(builtin: string): Instruction {
    const { code } = this;
    const isWorkgroup = builtin === 'workgroup_index';
    const position = this.loadBuiltin(isWorkgroup ? 'workgroup_id' : 'global_invocation_id', GRID_VECTOR);
    const counts = this.loadBuiltin('num_workgroups', GRID_VECTOR);
    return [1, 0].reduce(
      (outer, axis) => {
        const extent = code.emitAddressArithmetic(
          '*',
          code.emitExtract(counts, U32, axis),
          isWorkgroup ? 1 : this.workgroupSize[axis]!,
        );
        return code.emitAddressArithmetic(
          '+',
          code.emitAddressArithmetic('*', outer, extent),
          code.emitExtract(position, U32, axis),
        );
      },
      code.emitExtract(position, U32, 2),
    );
  }

  private declareVariable(storageClass: 'Input' | 'Output', { name, type, attributes }: InterfaceValue): Reference {
    const { code } = this;
    const { builtin, isInvariant } = attributes!;
    const storeType = builtin === 'sample_mask' ? code.globals.program.types.getArrayType(type, 1) : type;
    const variable = code.globals.createVariable(storageClass, code.types.getType(storeType), name);
    const isFragmentInput = this.declaration.stage === 'fragment' && storageClass === 'Input';
    this.variables.push(variable);
    if (type.scalar === F16) code.module.addCapability('StorageInputOutput16');
    if (isInvariant && !isFragmentInput) code.module.addDecoration(variable, 'Invariant');
    if (builtin) this.decorateBuiltin(variable, attributes!, isFragmentInput, storeType);
    else
      this.decorateLocation(
        variable,
        attributes!,
        isFragmentInput || (this.declaration.stage === 'vertex' && storageClass === 'Output'),
      );
    const reference = createReference(variable, storageClass, storeType);
    return storeType === type ? reference : selectElement(code, reference, 0);
  }

  private decorateBuiltin(
    variable: Instruction,
    { builtin, depthMode }: InterfaceAttributes,
    isFragmentInput: boolean,
    type: Type,
  ): void {
    const { module } = this.code;
    const [name, capability] = BUILTIN_VARIABLES[builtin!]!;
    module.addDecoration(variable, 'BuiltIn', name === 'Position' && isFragmentInput ? 'FragCoord' : name);
    if (capability) module.addCapability(capability);
    if (isFragmentInput && (type === U32 || name === 'SampleMask')) module.addDecoration(variable, 'Flat');
    if (name === 'FragDepth') this.addExecutionMode('DepthReplacing');
    if (depthMode) this.addExecutionMode(depthMode === 'less' ? 'DepthLess' : 'DepthGreater');
  }

  private decorateLocation(variable: Instruction, attributes: InterfaceAttributes, isInterpolated: boolean): void {
    const { module } = this.code;
    const { location, blendSource, interpolation = '', sampling = '' } = attributes;
    module.addDecoration(variable, 'Location', location!);
    if (blendSource !== undefined) module.addDecoration(variable, 'Index', blendSource);
    for (const decoration of isInterpolated
      ? [INTERPOLATION_DECORATIONS[interpolation], INTERPOLATION_DECORATIONS[sampling]]
      : []) {
      if (decoration) module.addDecoration(variable, decoration);
      if (decoration === 'Sample') module.addCapability('SampleRateShading');
    }
  }
}
