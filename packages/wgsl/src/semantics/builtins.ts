/** The table of built-in functions. `overloads.ts` describes the notation of the signatures. */

export type BuiltinCategory = 'pure' | 'derivative' | 'texture' | 'atomic' | 'barrier' | 'subgroup' | 'memory';

export interface Builtin {
  kind: 'builtin';
  name: string;
  category: BuiltinCategory;
  /** Empty for the functions that `check-calls.ts` and `textures.ts` type by rule. */
  signatures: string[];
}

// prettier-ignore
const TABLE: Record<BuiltinCategory, Record<string, string[]>> = {
  pure: {
    [`acos acosh asin asinh atan atanh ceil cos cosh degrees exp exp2 floor fract inverseSqrt log log2 radians round
      saturate sin sinh sqrt tan tanh trunc`]: ['float: V -> V'],
    'atan2 pow step': ['float: V, V -> V'],
    'fma smoothstep': ['float: V, V, V -> V'],
    mix: ['float: V, V, V -> V', 'float: vecN, vecN, T -> vecN'],
    abs: ['numeric: V -> V'],
    sign: ['signed: V -> V'],
    'max min': ['numeric: V, V -> V'],
    clamp: ['numeric: V, V, V -> V'],
    'all any': ['bool: V -> bool'],
    select: ['scalar: V, V, bool -> V', 'scalar: vecN, vecN, V<bool> -> vecN'],
    'countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit reverseBits': ['integer: V -> V'],
    extractBits: ['integer: V, u32, u32 -> V'],
    insertBits: ['integer: V, V, u32, u32 -> V'],
    cross: ['float: vec3<T>, vec3<T> -> vec3<T>'],
    determinant: ['float: matNxN -> T'],
    transpose: ['float: matCxR -> matRxC'],
    distance: ['float: V, V -> T'],
    length: ['float: V -> T'],
    dot: ['numeric: vecN, vecN -> T'],
    normalize: ['float: vecN -> vecN'],
    reflect: ['float: vecN, vecN -> vecN'],
    faceForward: ['float: vecN, vecN, vecN -> vecN'],
    refract: ['float: vecN, vecN, T -> vecN'],
    frexp: ['float: V -> frexp_result'],
    modf: ['float: V -> modf_result'],
    ldexp: ['float: V, V<i32> -> V'],
    quantizeToF16: ['f32: V -> V'],
    dot4U8Packed: ['u32, u32 -> u32'],
    dot4I8Packed: ['u32, u32 -> i32'],
    'pack4x8snorm pack4x8unorm': ['vec4<f32> -> u32'],
    'pack2x16snorm pack2x16unorm pack2x16float': ['vec2<f32> -> u32'],
    'pack4xI8 pack4xI8Clamp': ['vec4<i32> -> u32'],
    'pack4xU8 pack4xU8Clamp': ['vec4<u32> -> u32'],
    'unpack4x8snorm unpack4x8unorm': ['u32 -> vec4<f32>'],
    'unpack2x16snorm unpack2x16unorm unpack2x16float': ['u32 -> vec2<f32>'],
    unpack4xI8: ['u32 -> vec4<i32>'],
    unpack4xU8: ['u32 -> vec4<u32>'],
    bitcast: [],
  },
  derivative: {
    'dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine': ['f32: V -> V'],
  },
  texture: {
    [`textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers textureNumLevels
      textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel
      textureSampleGrad textureSampleLevel textureSampleBaseClampToEdge textureStore`]: [],
  },
  atomic: {
    atomicLoad: ['integer: ptr<atomic<T>> -> T'],
    atomicStore: ['integer: ptr<atomic<T>>, T -> void'],
    'atomicAdd atomicSub atomicMax atomicMin atomicAnd atomicOr atomicXor atomicExchange': ['integer: ptr<atomic<T>>, T -> T'],
    'atomicStoreMin atomicStoreMax': ['ptr<atomic<vec2<u32>>>, vec2<u32> -> void'],
    atomicCompareExchangeWeak: ['integer: ptr<atomic<T>>, T, T -> atomic_compare_exchange_result'],
  },
  barrier: {
    'workgroupBarrier storageBarrier textureBarrier': [' -> void'],
    workgroupUniformLoad: [],
  },
  subgroup: {
    [`subgroupAdd subgroupExclusiveAdd subgroupInclusiveAdd subgroupMul subgroupExclusiveMul subgroupInclusiveMul
      subgroupMax subgroupMin subgroupBroadcastFirst quadSwapDiagonal quadSwapX quadSwapY`]: ['numeric: V -> V'],
    'subgroupAnd subgroupOr subgroupXor': ['integer: V -> V'],
    'subgroupAll subgroupAny': ['bool -> bool'],
    subgroupBallot: ['bool -> vec4<u32>'],
    subgroupElect: [' -> bool'],
    'subgroupBroadcast subgroupShuffle quadBroadcast': ['numeric: V, i32 -> V', 'numeric: V, u32 -> V'],
    'subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor': ['numeric: V, u32 -> V'],
  },
  memory: { 'arrayLength bufferLength bufferView bufferArrayView': [] },
};

export const BUILTINS = new Map<string, Builtin>();
for (const [category, rows] of Object.entries(TABLE)) {
  for (const [names, signatures] of Object.entries(rows)) {
    for (const name of names.split(/\s+/)) {
      BUILTINS.set(name, { kind: 'builtin', name, category: category as BuiltinCategory, signatures });
    }
  }
}

/** Whether the function computes derivatives, explicitly or to select a mip level. */
export function usesDerivatives({ category, name }: Builtin): boolean {
  return (
    category === 'derivative' ||
    name === 'textureSample' ||
    name === 'textureSampleBias' ||
    name === 'textureSampleCompare'
  );
}
