/** The inputs and outputs of entry points. */
import { findAttribute, type Attribute, type FunctionDeclaration, type Stage } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import type { CheckContext } from './context.ts';
import { BOOL, F32, type Type } from './types.ts';

export interface InterfaceAttributes {
  span: Span;
  builtin: string | undefined;
  /** The depth mode of `frag_depth`. */
  depthMode: string | undefined;
  location: number | undefined;
  blendSource: number | undefined;
  interpolation: string | undefined;
  sampling: string | undefined;
  isInvariant: boolean;
}

export const INTERFACE_ATTRIBUTES = ['builtin', 'location', 'interpolate', 'invariant', 'blend_src'];

const COMPUTE_INPUT = ['compute input'];
const SUBGROUP_INPUT = ['compute input', 'fragment input'];

const BUILTIN_VALUES = new Map<string, { type: string; uses: string[]; extension?: string }>(
  Object.entries({
    vertex_index: { type: 'u32', uses: ['vertex input'] },
    instance_index: { type: 'u32', uses: ['vertex input'] },
    position: { type: 'vec4<f32>', uses: ['vertex output', 'fragment input'] },
    clip_distances: { type: 'array<f32, N>', uses: ['vertex output'], extension: 'clip_distances' },
    front_facing: { type: 'bool', uses: ['fragment input'] },
    frag_depth: { type: 'f32', uses: ['fragment output'] },
    primitive_index: { type: 'u32', uses: ['fragment input'], extension: 'primitive_index' },
    sample_index: { type: 'u32', uses: ['fragment input'] },
    sample_mask: { type: 'u32', uses: ['fragment input', 'fragment output'] },
    local_invocation_id: { type: 'vec3<u32>', uses: COMPUTE_INPUT },
    local_invocation_index: { type: 'u32', uses: COMPUTE_INPUT },
    global_invocation_id: { type: 'vec3<u32>', uses: COMPUTE_INPUT },
    global_invocation_index: { type: 'u32', uses: COMPUTE_INPUT },
    workgroup_id: { type: 'vec3<u32>', uses: COMPUTE_INPUT },
    workgroup_index: { type: 'u32', uses: COMPUTE_INPUT },
    num_workgroups: { type: 'vec3<u32>', uses: COMPUTE_INPUT },
    subgroup_invocation_id: { type: 'u32', uses: SUBGROUP_INPUT, extension: 'subgroups' },
    subgroup_size: { type: 'u32', uses: SUBGROUP_INPUT, extension: 'subgroups' },
    subgroup_id: { type: 'u32', uses: COMPUTE_INPUT, extension: 'subgroups' },
    num_subgroups: { type: 'u32', uses: COMPUTE_INPUT, extension: 'subgroups' },
  }),
);

const SAMPLINGS = new Map([
  ['perspective', ['center', 'centroid', 'sample']],
  ['linear', ['center', 'centroid', 'sample']],
  ['flat', ['first', 'either']],
]);

function checkBuiltinValue(context: CheckContext, attribute: Attribute, type: Type): void {
  const [name = '', mode] = attribute.words;
  const value = BUILTIN_VALUES.get(name);
  if (!value) throw context.createError(attribute, `unknown built-in value '${name}'`);
  if (value.extension) context.requireExtension(attribute, value.extension, name);
  const isDistanceArray = type.kind === 'array' && type.element === F32 && type.count >= 1 && type.count <= 8;
  if (name === 'clip_distances' ? !isDistanceArray : type.name !== value.type) {
    throw context.createError(attribute, `expected '${value.type}' for '${name}', found '${type.name}'`);
  }
  if (mode && (name !== 'frag_depth' || (mode !== 'less' && mode !== 'greater'))) {
    throw context.createError(attribute, `'${mode}' is not a valid mode of '${name}'`);
  }
}

/** Checks the interface attributes of a member, parameter or return type. Returns undefined when there are none. */
export function checkInterfaceAttributes(
  context: CheckContext,
  attributes: Attribute[],
  type: Type,
): InterfaceAttributes | undefined {
  const span = attributes.find(({ name }) => INTERFACE_ATTRIBUTES.includes(name));
  if (!span) return undefined;
  const [builtin, location, interpolate, invariant, blendSource] = INTERFACE_ATTRIBUTES.map((name) =>
    findAttribute(attributes, name),
  );
  if (builtin) checkBuiltinValue(context, builtin, type);
  if (blendSource) context.requireExtension(blendSource, 'dual_source_blending', '@blend_src');
  const [interpolation, sampling] = interpolate?.words ?? [];
  const samplings = SAMPLINGS.get(interpolation ?? 'flat');
  let problem;
  if (builtin && location) problem = "'@builtin' and '@location' cannot be combined";
  else if (!location && (interpolate ?? blendSource)) problem = "'@interpolate' and '@blend_src' require '@location'";
  else if (invariant && builtin?.words[0] !== 'position') problem = "'@invariant' requires '@builtin(position)'";
  else if (location && (!type.scalar || type.scalar === BOOL || type.kind === 'matrix')) {
    problem = `expected a numeric scalar or vector for '@location', found '${type.name}'`;
  } else if (!samplings) problem = `unknown interpolation type '${interpolation}'`;
  else if (sampling && !samplings.includes(sampling))
    problem = `'${sampling}' is not a valid sampling of '${interpolation}'`;
  if (problem) throw context.createError(span, problem);
  return {
    span,
    builtin: builtin?.words[0],
    depthMode: builtin?.words[1],
    location: context.checkIntegerAttribute(location),
    blendSource: context.checkIntegerAttribute(blendSource),
    interpolation,
    sampling,
    isInvariant: invariant !== undefined,
  };
}

export interface InterfaceValue {
  name: string;
  type: Type;
  attributes: InterfaceAttributes | undefined;
}

/** Returns the members of a structure parameter or result, or else the value itself. */
export function flattenInterface(
  name: string,
  type: Type,
  attributes: InterfaceAttributes | undefined,
): InterfaceValue[] {
  return type.kind === 'struct' ? type.members : [{ name, type, attributes }];
}

function checkInterfaceValues(
  context: CheckContext,
  owner: Span,
  values: InterfaceValue[],
  use: `${Stage} ${'input' | 'output'}`,
): void {
  const keys = new Set<string>();
  for (const { name, type, attributes } of values) {
    if (!attributes) throw context.createError(owner, `${use} '${name}' requires '@builtin' or '@location'`);
    const { builtin, location, blendSource, span } = attributes;
    const key = builtin
      ? `@builtin(${builtin})`
      : `@location(${location})${blendSource ? ` @blend_src(${blendSource})` : ''}`;
    const isInterpolated = !builtin && (use === 'vertex output' || use === 'fragment input');
    const isValid = builtin
      ? BUILTIN_VALUES.get(builtin)!.uses.includes(use)
      : use !== 'compute input' && use !== 'compute output';
    if (!isValid || (blendSource !== undefined && (use !== 'fragment output' || blendSource > 1 || location !== 0))) {
      throw context.createError(span, `'${key}' is not valid on a ${use}`);
    }
    if (keys.has(key)) throw context.createError(span, `duplicate ${use} '${key}'`);
    if (isInterpolated && type.scalar!.isInteger && attributes.interpolation !== 'flat') {
      throw context.createError(span, `integer ${use} '${name}' requires '@interpolate(flat)'`);
    }
    keys.add(key);
  }
  if (use === 'vertex output' && !keys.has('@builtin(position)')) {
    throw context.createError(owner, "a vertex entry point must return '@builtin(position)'");
  }
}

export function checkEntryPointInterface(context: CheckContext, declaration: FunctionDeclaration, stage: Stage): void {
  const { parameters, parameterInterfaces, type, returnInterface, nameSpan } = declaration;
  const inputs = parameters.flatMap((parameter, index) =>
    flattenInterface(parameter.name.text, parameter.type, parameterInterfaces[index]),
  );
  checkInterfaceValues(context, nameSpan, inputs, `${stage} input`);
  checkInterfaceValues(
    context,
    nameSpan,
    type.kind === 'void' ? [] : flattenInterface('result', type, returnInterface),
    `${stage} output`,
  );
}
