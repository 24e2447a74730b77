/** Lowers the texture functions. */
import type { Instruction, Operand, SpirvOpcode } from '@fenceline/ir';
import { getCoordinateCount, getSizeComponentCount, getTextureRoles, type TextureRole } from '../semantics/textures.ts';
import { F32, getVectorType, replaceScalar, U32, type TextureType, type Type } from '../semantics/types.ts';
import type { Call } from '../syntax/ast.ts';
import type { CodeEmitter } from './code-emitter.ts';

export const ImageOperand = { Bias: 0x1, Lod: 0x2, Grad: 0x4, ConstOffset: 0x8, Sample: 0x40 } as const;

interface TextureCall {
  code: CodeEmitter;
  name: string;
  type: Type;
  texture: TextureType;
  values: Partial<Record<TextureRole, Instruction>>;
  types: Partial<Record<TextureRole, Type>>;
}

export function lowerTextureCall(
  code: CodeEmitter,
  { callee, operands, type }: Call,
  values: Instruction[],
): Instruction {
  const name = callee.name.text;
  const texture = operands.map((operand) => operand.type).find((candidate) => candidate.kind === 'texture')!;
  const call: TextureCall = { code, name, type, texture, values: {}, types: {} };
  getTextureRoles(name, texture, operands.length)!.forEach((role, index) => {
    call.values[role] = values[index];
    call.types[role] = operands[index]!.type;
  });
  if (call.values.coords) return lowerSampling(call);
  return call.values.texel ? lowerTexelAccess(call) : lowerQuery(call);
}

/** Returns the size of the level `mip`, followed by the layer count of an arrayed texture. */
function emitSizeQuery({ code, texture, values }: TextureCall): Instruction {
  const type = getVectorType(U32, getSizeComponentCount(texture) + Number(texture.isArrayed));
  code.module.addCapability('ImageQuery');
  if (texture.isMultisampled || texture.category === 'storage')
    return code.emitValue('ImageQuerySize', type, values.texture!);
  return code.emitValue('ImageQuerySizeLod', type, values.texture!, values.mip ?? code.types.getUint(0));
}

function lowerQuery(call: TextureCall): Instruction {
  const { code, name, type, texture, values } = call;
  if (name === 'textureNumLevels' || name === 'textureNumSamples') {
    code.module.addCapability('ImageQuery');
    return code.emitValue(name === 'textureNumLevels' ? 'ImageQueryLevels' : 'ImageQuerySamples', U32, values.texture!);
  }
  const size = emitSizeQuery(call);
  if (name === 'textureNumLayers') return code.emitExtract(size, U32, 2);
  return texture.isArrayed ? code.emitValue('VectorShuffle', type, size, size, 0, 1) : size;
}

/** Appends the array layer, if any, to the coordinates. */
function emitCoordinates({ code, texture, values, types }: TextureCall, role: 'coords' | 'texel'): Instruction {
  if (!values.layer) return values[role]!;
  const scalar = types[role]!.scalar!;
  const layer = code.emitConversion(values.layer, types.layer!, scalar);
  return code.emitValue(
    'CompositeConstruct',
    getVectorType(scalar, getCoordinateCount(texture) + 1),
    values[role]!,
    layer,
  );
}

/** Emits an operation that yields four components, of which a depth texture has only the first. */
function emitTexelResult({ code, type }: TextureCall, opcode: SpirvOpcode, operands: Operand[]): Instruction {
  const texel = code.emitValue(opcode, getVectorType(type.scalar!, 4), ...operands);
  return type.kind === 'scalar' ? code.emitExtract(texel, type, 0) : texel;
}

function lowerTexelAccess(call: TextureCall): Instruction {
  const { code, texture, values } = call;
  const operands = [values.texture!, emitCoordinates(call, 'texel')];
  if (values.value) return code.appendInstruction('ImageWrite', undefined, [...operands, values.value]);
  if (texture.category === 'storage') return emitTexelResult(call, 'ImageRead', operands);
  const selection = values.sample
    ? [ImageOperand.Sample, values.sample]
    : [ImageOperand.Lod, values.mip ?? code.types.getUint(0)];
  return emitTexelResult(call, 'ImageFetch', [...operands, ...selection]);
}

/** Keeps the coordinates half a texel inside the edges. */
function emitEdgeClamp(call: TextureCall): Instruction {
  const { code, values } = call;
  const type = call.types.coords!;
  const size = code.emitConversion(emitSizeQuery(call), replaceScalar(type, U32), type);
  const halfTexel = code.emitComponentwise('/', type, code.types.getSplat(0.5, type), size);
  return code.emitGlsl(
    'FClamp',
    type,
    values.coords!,
    halfTexel,
    code.emitComponentwise('-', type, code.types.getSplat(1, type), halfTexel),
  );
}

function lowerSampling(call: TextureCall): Instruction {
  const { code, name, type, values, types } = call;
  const { bias, ddx, ddy, offset, depth, mip } = values;
  const isClamped = name === 'textureSampleBaseClampToEdge';
  const coordinates = isClamped ? emitEdgeClamp(call) : emitCoordinates(call, 'coords');
  const baseLevel = isClamped || name === 'textureSampleCompareLevel' ? code.types.getSplat(0, F32) : undefined;
  const level = values.level ?? (mip ? code.emitConversion(mip, types.mip!, F32) : baseLevel);
  const mask =
    (bias ? ImageOperand.Bias : 0) |
    (level ? ImageOperand.Lod : 0) |
    (ddx ? ImageOperand.Grad : 0) |
    (offset ? ImageOperand.ConstOffset : 0);
  const imageOperands = mask
    ? [mask, ...[bias, level, ddx, ddy, offset].filter((operand) => operand !== undefined)]
    : [];
  const sampledType = code.types.getSampledImageType(values.texture!.type!);
  const image = code.appendInstruction('SampledImage', sampledType, [
    values.texture!,
    (values.sampler ?? values.comparison)!,
  ]);
  if (name.startsWith('textureGather')) {
    const selector = depth ?? values.component ?? code.types.getUint(0);
    return code.emitValue(
      depth ? 'ImageDrefGather' : 'ImageGather',
      type,
      image,
      coordinates,
      selector,
      ...imageOperands,
    );
  }
  const lod = (level ?? ddx) ? 'ExplicitLod' : 'ImplicitLod';
  if (depth) return code.emitValue(`ImageSampleDref${lod}`, type, image, coordinates, depth, ...imageOperands);
  return emitTexelResult(call, `ImageSample${lod}`, [image, coordinates, ...imageOperands]);
}
