import { readFileSync } from 'node:fs';
import { parseModule, PassManager } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import { createKernel } from '@fenceline/testing';
import { intelPlugin } from '../src/index.ts';

const DIRECTORY = 'fixtures/mesa-output/intel';

/** What the drivers emitted. */
export const MEASURED = JSON.parse(readFileSync(`${DIRECTORY}/expected.json`, 'utf8'));

/** Reads the binary that the drivers were given for `shader`. */
export const readMeasuredShader = (shader) =>
  readSpirv(readFileSync(`${DIRECTORY}/spv/${shader.replace(/\.\w+$/, '')}.spv`));

/** Returns a module that has `lines` as its barriers. */
export function createShader(lines, { model = 'GLCompute', size = 64, hasShared = true } = {}) {
  const access = hasShared ? ['%all: array<u32,256> = Load %tile'] : [];
  const text = createKernel([...access, ...lines].join('\n'), { workgroupSize: size }).replace('GLCompute', model);
  return parseModule(model === 'TessellationControl' ? text.replace(/LocalSize.*/, `OutputVertices ${size}`) : text);
}

/** Lowers the only entry point of `module` in verifying mode, and adds the instructions' texts to the result. */
export function lowerShader(module, platform, options = {}) {
  const [lowered] = new PassManager([intelPlugin]).lower(module, `intel-${platform}`, { verify: true, ...options });
  return { ...lowered, texts: lowered.instructions.map(({ text }) => text) };
}
