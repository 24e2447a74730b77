import type { Instruction } from '@fenceline/ir';
import type { BufferInput, CompiledShader, Dispatch, Fill, ImageInput, Triple } from '@fenceline/sim';
import { DEFAULT_BUFFER_SIZE } from '@fenceline/sim';
import { getDispatchConstants } from './clspv.ts';
import { type Parameter, type Resource, type ShaderInputs, writeParameter } from './inputs.ts';
import { inferRole, type ParameterRole } from './parameter-roles.ts';
import type { CheckOptions, ResourceSize } from './types.ts';

/** The kinds of generated contents, with their names in messages. */
export const CONTENTS = {
  random: { fill: { pattern: 'random', limit: 256 }, description: 'random values' },
  permutation: { fill: { pattern: 'permutation' }, description: 'distinct values' },
  small: { fill: { pattern: 'random', limit: 4 }, description: 'small random values' },
  zero: { fill: undefined, description: 'zeros' },
  compared: { fill: { pattern: 'random' }, description: 'the values that the shader compares it with' },
  sparse: { fill: { pattern: 'random' }, description: 'zeros and a few values that the shader compares it with' },
} as const satisfies Record<string, { fill: Fill | undefined; description: string }>;

/** A kind of generated contents. */
export type Contents = keyof typeof CONTENTS;

/** The choices of one run. */
export interface Guess {
  readonly values: ReadonlyMap<Parameter, number | bigint>;
  readonly contents: ReadonlyMap<Resource, Contents>;
  /** The extent of images, and the number of words in buffers whose length the shader queries. */
  readonly size: number;
  readonly subgroupSize: number;
  readonly order: 'forward' | 'reverse';
  /** The values of `compared` and `sparse` contents. */
  readonly comparedValues?: readonly number[];
  /** Whether the parameters were changed to bypass a barrier. The host may never pass such sizes. */
  readonly bypassesBarrier?: boolean;
  /** A larger grid than that of the other runs. */
  readonly workgroupCount?: Triple;
}

/** Distinct strides whose multiples do not coincide within a tile. */
const STRIDE_FACTORS = [67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163];
const STRIDE_ALIGNMENT = 16;
const FIRST_ADDRESS_SPACE = 0x100;
const QUERIED_BUFFER_FACTOR = 32;
const MIN_SIZE = 64;
const LAYER_COUNT = 4;
const ZEROS_PER_SPARSE_VALUE = 32;

function createFill(contents: Contents, comparedValues: readonly number[] = []): Fill | undefined {
  const { fill } = CONTENTS[contents];
  if (contents !== 'compared' && contents !== 'sparse') return fill;
  const zeroCount = contents === 'sparse' ? ZEROS_PER_SPARSE_VALUE * comparedValues.length : 0;
  return { ...fill!, choices: [...comparedValues, ...new Array<number>(zeroCount).fill(0)] };
}

/** Makes guesses for an entry point, and turns them into dispatches. */
export class GuessFactory {
  /** A size that the invocations of the dispatch fill exactly. */
  readonly alignedSize: number;
  /** A size that ends inside the second workgroup. */
  readonly raggedSize: number;
  /** The values that the user has given. */
  readonly fixedValues = new Map<Parameter, number | bigint>();
  /** The keys of `options.parameters` that name a parameter. */
  readonly matchedNames = new Set<string>();
  private readonly roles = new Map<Parameter, ParameterRole>();
  private readonly usesAddresses: boolean;

  constructor(
    shader: CompiledShader,
    private readonly inputs: ShaderInputs,
    private readonly options: CheckOptions,
    readonly workgroupCount: Triple,
  ) {
    const [width] = shader.workgroupSize;
    this.alignedSize = Math.max(MIN_SIZE, 2 * width);
    this.raggedSize = width + Math.ceil(width / 2) + 1;
    const { module } = shader.entryPoint.function;
    const dispatchConstants = getDispatchConstants(module, shader.workgroupSize, workgroupCount);
    this.usesAddresses = module.hasCapability('PhysicalStorageBufferAddresses');
    for (const parameter of inputs.parameters) {
      this.roles.set(parameter, inferRole(parameter.reads));
      const known = parameter.resource.mode === 'push-constant' ? dispatchConstants.get(parameter.offset) : undefined;
      if (known !== undefined) this.fixedValues.set(parameter, known);
      for (const [name, value] of Object.entries(options.parameters ?? {})) {
        if (parameter.name !== name && !parameter.name.endsWith(`.${name}`)) continue;
        this.fixedValues.set(parameter, typeof value === 'boolean' ? Number(value) : value);
        this.matchedNames.add(name);
      }
    }
  }

  /** Returns the role of an integer parameter. */
  getRole(parameter: Parameter): ParameterRole {
    return this.roles.get(parameter)!;
  }

  /** Whether the user has fixed `input`. */
  isFixed(input: Parameter | Resource): boolean {
    const { bindings } = 'resource' in input ? input.resource : input;
    const isGiven = this.options.buffers?.some((buffer) =>
      buffer.bindings.some(({ set = 0, binding }) => set === bindings[0]?.set && binding === bindings[0].binding),
    );
    return isGiven === true || this.fixedValues.has(input as Parameter);
  }

  /** Returns the size that the host has given for `resource`. */
  findSize({ bindings: [first] }: Resource): ResourceSize | undefined {
    return this.options.resourceSizes?.find(({ set = 0, binding }) => set === first?.set && binding === first.binding);
  }

  /** Returns the guess in which each size is `size`, and the buffers hold `contents`. */
  createGuess(size: number, contents: Contents, subgroupSize: number, order: Guess['order'] = 'forward'): Guess {
    const { parameters, resources } = this.inputs;
    return {
      values: new Map(parameters.map((parameter, index) => [parameter, this.guessValue(parameter, index, size)])),
      // Counters and locks start at zero.
      contents: new Map(resources.map((resource) => [resource, resource.hasAtomics ? 'zero' : contents])),
      size,
      subgroupSize,
      order,
    };
  }

  /** Returns the dispatch for `guess`. */
  createDispatch(guess: Guess): Dispatch {
    const buffers: BufferInput[] = [...(this.options.buffers ?? [])];
    const images: ImageInput[] = [];
    let pushConstants: number[] | undefined;
    for (const [index, resource] of this.inputs.resources.entries()) {
      const data = this.encodeParameters(resource, guess);
      if (resource.mode === 'push-constant') pushConstants = data;
      if (this.isFixed(resource)) continue;
      const pattern = createFill(guess.contents.get(resource)!, guess.comparedValues);
      const fill = pattern && { ...pattern, seed: index, formats: resource.formats };
      const queriedSize = 4 * (guess.size === this.raggedSize ? guess.size : QUERIED_BUFFER_FACTOR * guess.size);
      const defaultSize = resource.isLengthQueried
        ? 4 * data.length + queriedSize * resource.formats.length
        : DEFAULT_BUFFER_SIZE;
      const { size: realSize, extent } = this.findSize(resource) ?? {};
      const realExtent = extent && { width: extent[0], height: extent[1], depth: extent[2] };
      const size = realSize ?? (resource.mode === 'ssbo' ? this.options.bufferSize : undefined) ?? defaultSize;
      for (const binding of resource.bindings) {
        if (resource.imageType)
          images.push({ bindings: [binding], fill, ...(realExtent ?? this.guessExtent(resource.imageType, guess)) });
        else if (resource.mode !== 'constant') buffers.push({ bindings: [binding], data, fill, size });
      }
    }
    const { subgroupSize, order } = guess;
    const { maxWorkgroupCount } = this.options;
    return {
      workgroupCount: guess.workgroupCount ?? this.workgroupCount,
      maxWorkgroupCount,
      subgroupSize,
      order,
      pushConstants,
      buffers,
      images,
    };
  }

  private guessExtent(imageType: Instruction, { size }: Guess): Pick<ImageInput, 'width' | 'height' | 'depth'> {
    const hasLayers = imageType.operands[1] === '3D' || imageType.operands[1] === 'Cube' || imageType.operands[3] === 1;
    return { width: size, height: size, depth: hasLayers ? LAYER_COUNT : 1 };
  }

  private guessValue(parameter: Parameter, index: number, size: number): number | bigint {
    const { format, resource } = parameter;
    const fixed = this.fixedValues.get(parameter);
    if (fixed !== undefined) return fixed;
    if (format.kind === 'opaque' || (format.kind === 'int' && format.width === 64 && this.usesAddresses))
      return BigInt(FIRST_ADDRESS_SPACE + index) << 32n;
    if (resource.isWritten) return 0;
    if (format.kind !== 'int') return 1;
    const offset = Number(size === this.raggedSize);
    const stride = STRIDE_ALIGNMENT * STRIDE_FACTORS[index % STRIDE_FACTORS.length]! + offset;
    // With this shift, a division by multiplication divides by `size`.
    return {
      size,
      stride,
      step: 1,
      offset,
      flag: 0,
      multiplier: 1,
      shift: Math.ceil(Math.log2(size)),
    }[this.getRole(parameter)];
  }

  private encodeParameters({ parameters }: Resource, guess: Guess): number[] {
    const end = Math.max(0, ...parameters.map(({ offset, format }) => offset + format.width / 8));
    const words = new Uint32Array(Math.ceil(end / 4));
    const view = new DataView(words.buffer);
    for (const parameter of parameters) writeParameter(view, parameter, guess.values.get(parameter)!);
    return [...words];
  }
}
