import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseModule } from '@fenceline/ir';
import { createKernel } from '@fenceline/testing';
import { writeSpirv } from '../src/index.ts';

export const FIXTURE_DIRECTORY = join(__dirname, '../../../fixtures/mesa-output/intel/spv');

export const readFixture = (name) => new Uint8Array(readFileSync(join(FIXTURE_DIRECTORY, name)));

export const convertToWords = (bytes) => [...new Uint32Array(bytes.slice().buffer)];

export const convertToBytes = (words) => new Uint8Array(Uint32Array.from(words).buffer);

/** Returns a kernel in the stage `model`, as a module. */
export function createModule(body, { model = 'GLCompute', generator = 0, ...parts } = {}) {
  return Object.assign(parseModule(createKernel(body, parts).replace('GLCompute', model)), { generator });
}

export const assembleKernel = (body, options = {}) => writeSpirv(createModule(body, options));

/** Returns the index of the first word of the first instruction with the opcode number `code`. */
export function findInstruction(words, code) {
  let index = 5;
  while ((words[index] & 0xffff) !== code) index += words[index] >>> 16;
  return index;
}
