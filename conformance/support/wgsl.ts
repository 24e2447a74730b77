import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { encodeScalar, getPointeeType, getStorageClass, type Instruction, type ShaderModule } from '@fenceline/ir';
import { getPublicSetPath, listFiles } from './inputs.ts';
import { WGSL_PEERS_DIRECTORY } from './paths.ts';
import { Random } from './random.ts';
import type { BufferResource, Dispatch } from './vulkan/types.ts';

/** A WGSL module of a public set. */
export interface WgslInput {
  name: string;
  source: string;
}

/**
 * The part of wgsl_reflect that the benchmarks use. It is installed on demand, so its own declarations are not
 * available.
 */
export interface WgslReflectModule {
  WgslParser: new () => { parse(source: string): unknown };
  detectRaces(
    source: string,
    entryPoint: string,
    workgroupCount: number[],
    bindGroups: object,
  ): { races: unknown[]; errors: string[] };
}

const BUFFER_WORD_COUNT = 4096;
const TENSOR_EXTENT = 4;
/** A matrix product without bounds checks races unless the tiles of both workgroups lie inside its matrices. */
const MATRIX_EXTENT = 64;

/** Loads the npm peer wgsl_reflect. */
export function importWgslReflect(): Promise<WgslReflectModule> {
  return import(pathToFileURL(join(WGSL_PEERS_DIRECTORY, 'node_modules/wgsl_reflect/wgsl_reflect.module.js')).href);
}

/** Lists the modules of a public set. Throws without `FENCELINE_PUBLIC_SETS`. */
export function listPublicWgsl(set: 'tfjs' | 'tint-uniformity' | 'tint-wgsl'): WgslInput[] {
  if (set !== 'tint-wgsl') {
    return listFiles(getPublicSetPath(set), '.wgsl').map(({ name, path }) => ({
      name,
      source: readFileSync(path, 'utf8'),
    }));
  }
  const { cases } = JSON.parse(readFileSync(getPublicSetPath(set, 'cases.json'), 'utf8'));
  return Object.entries<string>(cases).map(([name, source]) => ({ name, source }));
}

/** Returns the scalar type of the innermost first element of `type`. */
function getFirstScalarType(type: Instruction): Instruction {
  while (typeof type.operands[0] === 'object') type = type.getOperand(0);
  return type;
}

/** Fills the uniforms of a TensorFlow.js kernel so that every tensor has the same extent in each dimension. */
function fillTensorUniforms(struct: Instruction, data: Uint32Array): void {
  const names = struct.annotations!.filter(({ opcode }) => opcode === 'MemberName').map((name) => name.getString(2));
  const getLength = (index: number): number =>
    Number(struct.getOperand(index).opcode === 'TypeVector' ? struct.getOperand(index).operands[1] : 1);
  const outputRank = getLength(names.indexOf('outShape'));
  const extent = names.includes('dimInner') && outputRank === 3 ? MATRIX_EXTENT : TENSOR_EXTENT;
  names.forEach((name, index) => {
    const start = Number(struct.getDecoration('Offset', index)![0]) / 4;
    const length = getLength(index);
    for (let component = 0; component < length; component++) {
      const isExtent = /Shape$|^dim|Size$/.test(name);
      const exponent = name.endsWith('ShapeStrides')
        ? length - component
        : name === 'size'
          ? outputRank
          : Number(isExtent);
      const value = name === 'NAN' ? NaN : name === 'INFINITY' ? Infinity : extent ** exponent;
      data.set(encodeScalar(getFirstScalarType(struct.getOperand(index)), value), start + component);
    }
  });
}

function createBuffer(variable: Instruction, random: Random): BufferResource {
  const block = getPointeeType(variable)!;
  const scalar = getFirstScalarType(block);
  const data = new Uint32Array(BUFFER_WORD_COUNT);
  const type = getStorageClass(variable) === 'Uniform' ? 'uniform' : 'storage';
  if (
    type === 'uniform' &&
    block.name === 'Uniforms' &&
    block.annotations!.some(({ operands }) => operands[2] === 'outShape')
  ) {
    fillTensorUniforms(block, data);
  } else {
    const getValue = (): number => random.nextInteger(0, random.nextInteger(0, 1) ? TENSOR_EXTENT - 1 : 63);
    for (const index of data.keys()) data.set(encodeScalar(scalar, getValue()), index);
  }
  const [set, binding] = (['DescriptorSet', 'Binding'] as const).map((name) =>
    Number(variable.getDecoration(name)![0]),
  );
  return { bindings: [{ set, binding: binding! }], data, type };
}

/**
 * Returns a dispatch of two workgroups for a module from `readWgsl` with one entry point. The buffers hold small seeded whole
 * numbers, on which float arithmetic is exact.
 */
export function createWgslDispatch(module: ShaderModule, seed = 1): Dispatch {
  const random = new Random(seed);
  const variables = module.variables.filter((variable) => /^(StorageBuffer|Uniform)$/.test(getStorageClass(variable)!));
  return {
    entryPoint: module.entryPoints[0]!.name,
    workgroupCount: [2, 1, 1],
    buffers: variables.map((variable) => createBuffer(variable, random)),
  };
}
