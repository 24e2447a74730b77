import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { PassManager } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv } from '@fenceline/spirv';
import { listCorpus } from '../../conformance/support/index.ts';
import { compareThroughput } from '../measure.ts';
import type { Suite } from '../suite.ts';

const suite: Suite = {
  title: 'Backends',
  method:
    'Each backend reads every corpus kernel, optimises it and selects its synchronisation instructions, on one thread. ' +
    "The baseline is Fenceline's own pipeline `all`, which reads and optimises the same kernels and writes nothing.",
  run({ sampleInputs }) {
    const inputs = sampleInputs(listCorpus()).map((kernel) => kernel.readBytes());
    const manager = new PassManager([standardPlugin, intelPlugin, nakPlugin]);
    return [
      compareThroughput('Corpus', inputs, [
        ...['intel-dg2', 'nak-sm75'].map((target) => ({
          tool: `Fenceline ${target}`,
          processInput: (bytes: Uint8Array) => manager.lower(readSpirv(bytes), target),
        })),
        { tool: 'Pipeline all', isPeer: true, processInput: (bytes) => manager.run(readSpirv(bytes), 'all') },
      ]),
    ];
  },
};

export default suite;
