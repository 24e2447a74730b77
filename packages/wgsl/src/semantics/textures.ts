/** Texture types, texel formats and the table of texture functions. */
import { F32, getVectorType, I32, SAMPLER, SAMPLER_COMPARISON, U32, VOID } from './types.ts';
import type { ScalarType, TextureShape, TextureType, Type } from './types.ts';

const SAMPLED = '1d 2d 2d_array 3d cube cube_array';
const FILTERED = '2d 2d_array 3d cube cube_array';
const GATHERED = '2d 2d_array cube cube_array';
const DEPTH = 'depth_2d depth_2d_array depth_cube depth_cube_array';
const MULTISAMPLED = 'multisampled_2d depth_multisampled_2d';
const STORAGE = 'storage_1d storage_2d storage_2d_array storage_3d';

export const TEXTURE_SHAPES = new Map<string, TextureShape>(
  `${SAMPLED} ${DEPTH} ${MULTISAMPLED} ${STORAGE} external`.split(' ').map((name) => [
    `texture_${name}`,
    {
      category: (/depth|storage|external/.exec(name)?.[0] ?? 'sampled') as TextureShape['category'],
      dimension: (/\dd|cube/.exec(name)?.[0] ?? '2d') as TextureShape['dimension'],
      isArrayed: name.endsWith('array'),
      isMultisampled: name.includes('multisampled'),
    },
  ]),
);

export const TEXEL_FORMATS = new Set([
  ...['r', 'rg', 'rgba'].flatMap((channels) =>
    '8unorm 8snorm 8uint 8sint 16unorm 16snorm 16uint 16sint 16float 32uint 32sint 32float'
      .split(' ')
      .map((encoding) => channels + encoding),
  ),
  ...['bgra8unorm', 'rgb10a2unorm', 'rgb10a2uint', 'rg11b10ufloat'],
]);

export function getChannelType(format: string): ScalarType {
  return format.endsWith('uint') ? U32 : format.endsWith('sint') ? I32 : F32;
}

/** What a parameter of a texture function means. `texel` and `mip` are the integer forms of `coords` and `level`. */
// prettier-ignore
export type TextureRole =
  | 'texture' | 'sampler' | 'comparison' | 'component' | 'coords' | 'texel' | 'layer' | 'level' | 'mip' | 'sample'
  | 'bias' | 'depth' | 'ddx' | 'ddy' | 'offset' | 'value';

type ResultRule = 'size' | 'count' | 'color' | 'gather' | 'void';

/** Each overload lists textures and roles. `layer` applies to arrayed textures only; a role with `?` is optional. */
// prettier-ignore
const TEXTURE_FUNCTIONS: Record<string, [ResultRule, ...[textures: string, roles: string][]]> = {
  textureDimensions: ['size', [`${SAMPLED} ${DEPTH}`, 'texture mip?'], [`${MULTISAMPLED} ${STORAGE} external`, 'texture']],
  textureNumLayers: ['count', ['2d_array cube_array depth_2d_array depth_cube_array storage_2d_array', 'texture']],
  textureNumLevels: ['count', [`${SAMPLED} ${DEPTH}`, 'texture']],
  textureNumSamples: ['count', [MULTISAMPLED, 'texture']],
  textureGather: ['gather', [GATHERED, 'component texture sampler coords layer offset?'], [DEPTH, 'texture sampler coords layer offset?']],
  textureGatherCompare: ['gather', [DEPTH, 'texture comparison coords layer depth offset?']],
  textureLoad: [
    'color',
    ['1d 2d 2d_array 3d depth_2d depth_2d_array', 'texture texel layer mip'],
    [MULTISAMPLED, 'texture texel sample'],
    [`${STORAGE} external`, 'texture texel layer'],
  ],
  textureStore: ['void', [STORAGE, 'texture texel layer value']],
  textureSample: ['color', [`${SAMPLED} ${DEPTH}`, 'texture sampler coords layer offset?']],
  textureSampleBias: ['color', [FILTERED, 'texture sampler coords layer bias offset?']],
  textureSampleCompare: ['color', [DEPTH, 'texture comparison coords layer depth offset?']],
  textureSampleCompareLevel: ['color', [DEPTH, 'texture comparison coords layer depth offset?']],
  textureSampleGrad: ['color', [FILTERED, 'texture sampler coords layer ddx ddy offset?']],
  textureSampleLevel: ['color', [SAMPLED, 'texture sampler coords layer level offset?'], [DEPTH, 'texture sampler coords layer mip offset?']],
  textureSampleBaseClampToEdge: ['color', ['2d external', 'texture sampler coords']],
};

/** The number of coordinates of a texel or direction, without the array layer. */
export function getCoordinateCount({ dimension }: TextureShape): number {
  return dimension === 'cube' ? 3 : Number(dimension[0]);
}

export function getSizeComponentCount(texture: TextureShape): number {
  return texture.dimension === 'cube' ? 2 : getCoordinateCount(texture);
}

function isApplicable(name: string, texture: TextureType): boolean {
  if (name === 'textureStore') return texture.access !== 'read';
  if (name === 'textureLoad') return texture.access !== 'write';
  return !name.startsWith('textureSample') || texture.channel === F32;
}

/**
 * Returns the roles of the parameters of the overload nearest to `operandCount`, or undefined when none takes
 * `texture`.
 */
export function getTextureRoles(name: string, texture: TextureType, operandCount: number): TextureRole[] | undefined {
  const [, ...overloads] = TEXTURE_FUNCTIONS[name]!;
  const shortName = /^texture_(\w+)/.exec(texture.name)![1]!;
  const overload = overloads.find(([textures]) => textures.split(' ').includes(shortName));
  if (!overload || !isApplicable(name, texture)) return undefined;
  const hasOffset = texture.dimension === '2d' || texture.dimension === '3d';
  return overload[1]
    .split(' ')
    .filter((role) => (role === 'layer' ? texture.isArrayed : role !== 'offset?' || hasOffset))
    .filter((role, index) => !role.endsWith('?') || index < operandCount)
    .map((role) => role.replace('?', '') as TextureRole);
}

/** Returns the type of a parameter. Integer parameters take the signedness of `operand`. */
export function getTextureParameterType(role: TextureRole, texture: TextureType, operand: Type | undefined): Type {
  const count = getCoordinateCount(texture);
  const integer = operand?.scalar === U32 ? U32 : I32;
  switch (role) {
    case 'texture':
      return texture;
    case 'sampler':
      return SAMPLER;
    case 'comparison':
      return SAMPLER_COMPARISON;
    case 'coords':
    case 'ddx':
    case 'ddy':
      return getVectorType(F32, count);
    case 'texel':
      return getVectorType(integer, count);
    case 'offset':
      return getVectorType(I32, count);
    case 'value':
      return getVectorType(texture.channel, 4);
    case 'level':
    case 'bias':
    case 'depth':
      return F32;
    default:
      return integer;
  }
}

export function getTextureResultType(name: string, texture: TextureType): Type {
  const [rule] = TEXTURE_FUNCTIONS[name]!;
  if (rule === 'void') return VOID;
  if (rule === 'size' || rule === 'count')
    return getVectorType(U32, rule === 'size' ? getSizeComponentCount(texture) : 1);
  return rule === 'color' && texture.category === 'depth' ? F32 : getVectorType(texture.channel, 4);
}
