import { checkWgslSyntax, readWgsl } from '@fenceline/wgsl';
import {
  hasPublicSets,
  importWgslReflect,
  listPublicWgsl,
  listWgslCases,
  type WgslInput,
} from '../../conformance/support/index.ts';
import { compareThroughput, LONG_WARM_UP_SECONDS, warmUp } from '../measure.ts';
import type { Suite } from '../suite.ts';

function canProcess(source: string, processInput: (source: string) => unknown): boolean {
  try {
    processInput(source);
    return true;
  } catch {
    return false;
  }
}

const suite: Suite = {
  title: 'Reading WGSL',
  method:
    'Both rows of a set are compared with the parser of wgsl_reflect, which builds a syntax tree and checks no types. ' +
    '"Parse" is `checkWgslSyntax`. "To IR" is `readWgsl`: parsing, type checking, uniformity analysis and lowering. ' +
    `Modules that wgsl_reflect rejects are left out. Both tools first run for ${LONG_WARM_UP_SECONDS} seconds on each set.`,
  async run({ sampleInputs }) {
    const { WgslParser } = await importWgslReflect();
    const peer = {
      tool: 'wgsl_reflect parser',
      isPeer: true,
      processInput: (source: string) => new WgslParser().parse(source),
    };
    const sets: Record<string, WgslInput[]> = hasPublicSets()
      ? { 'TensorFlow.js kernels': listPublicWgsl('tfjs'), "Tint's tests": listPublicWgsl('tint-wgsl') }
      : { Cases: listWgslCases().filter(({ source }) => canProcess(source, readWgsl)) };
    return Object.entries(sets).flatMap(([name, inputs]) => {
      const sources = sampleInputs(inputs)
        .map(({ source }) => source)
        .filter((source) => canProcess(source, peer.processInput));
      for (const processInput of [readWgsl, peer.processInput]) warmUp(sources, processInput);
      return [
        compareThroughput(`${name}, parse`, sources, [{ tool: 'Fenceline', processInput: checkWgslSyntax }, peer]),
        compareThroughput(`${name}, to IR`, sources, [{ tool: 'Fenceline', processInput: readWgsl }, peer]),
      ];
    });
  },
};

export default suite;
