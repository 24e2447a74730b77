import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type InputError, parseModule, printModule, type ShaderModule } from '@fenceline/ir';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { readWgsl } from '@fenceline/wgsl';
import { Random } from '../../conformance/support/random.ts';
import { mutateBinary, mutateText, splitInstructions } from './mutations.ts';

/** The fuzzed formats, by their file extension. */
export const FORMAT_NAMES = ['spv', 'wgsl', 'fir'] as const;

/** The name of a fuzzed format. */
export type FormatName = (typeof FORMAT_NAMES)[number];

/** A reader with its mutated inputs. */
export interface FuzzFormat {
  /** Returns the input with the number `index`, which is its only source of randomness. */
  createInput(index: number): Uint8Array | string;
  read(input: Uint8Array | string): ShaderModule;
  isLocated(error: InputError): boolean;
}

/** Small seeds keep an input cheap, so the large ones are picked rarely. */
const LARGE_SEED_PROBABILITY = 0.15;

function readFiles(directory: string, extension: string): Buffer[] {
  const names = readdirSync(directory).filter((name) => name.endsWith(extension));
  return names.sort().map((name) => readFileSync(join(directory, name)));
}

function createGenerator<Seed extends readonly unknown[], Input>(
  seeds: readonly Seed[],
  mutate: (seed: Seed, donor: Seed, random: Random) => Input,
): (index: number) => Input {
  const smallSeeds = seeds.toSorted((left, right) => left.length - right.length).slice(0, seeds.length >> 2);
  return (index) => {
    const random = new Random(index);
    const seed = random.pickItem(random.nextBoolean(LARGE_SEED_PROBABILITY) ? seeds : smallSeeds);
    return mutate(seed, random.pickItem(seeds), random);
  };
}

function createTextFormat(texts: readonly string[], read: (text: string) => ShaderModule): FuzzFormat {
  const seeds = texts.map((text) => text.split('\n').filter((line) => !/^\s*(\/\/.*)?$/.test(line)));
  return {
    createInput: createGenerator(seeds, mutateText),
    read,
    isLocated: ({ location }) => location !== undefined && location.line >= 1,
  };
}

/** Loads the seeds of the format `name` from the repository at `rootDirectory`. */
export function loadFormat(name: FormatName, rootDirectory: string): FuzzFormat {
  const readSeeds = (directory: string, extension: string): Buffer[] =>
    readFiles(join(rootDirectory, directory), extension);
  const wgslSeeds = [...readSeeds('fixtures/cases', '.wgsl'), ...readSeeds('scripts/fuzz/seeds', '.wgsl')].map(String);
  const readAnyWgsl = (text: string): ShaderModule => readWgsl(text, { onDiagnostic: () => undefined });
  if (name === 'wgsl') return createTextFormat(wgslSeeds, readAnyWgsl);

  const firSeeds = readSeeds('scripts/fuzz/seeds', '.fir').map(String);
  const binaries = [
    ...readSeeds('packages/testing/shaders', '.spv'),
    ...readSeeds('fixtures/mesa-output/nak/spv', '.spv'),
    ...readSeeds('scripts/fuzz/seeds', '.spv'),
    ...firSeeds.map((text) => writeSpirv(parseModule(text))),
    ...wgslSeeds.filter((_, index) => index % 5 === 0).map((text) => writeSpirv(readAnyWgsl(text))),
  ];
  if (name === 'fir') {
    const printedSeeds = binaries.filter((_, index) => index % 2 === 0).map((bytes) => printModule(readSpirv(bytes)));
    return createTextFormat([...firSeeds, ...printedSeeds], parseModule);
  }
  return {
    createInput: createGenerator(binaries.map(splitInstructions), mutateBinary),
    read: readSpirv,
    isLocated: ({ message }) => /^byte \d+: /.test(message),
  };
}
