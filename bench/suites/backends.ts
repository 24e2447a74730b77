import { intelPlugin } from '@fenceline/backend-intel';
import { nakPlugin } from '@fenceline/backend-nak';
import { PassManager } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv } from '@fenceline/spirv';
import { listCorpus, sampleItems } from '../../conformance/support/index.ts';
import { compareThroughput } from '../measure.ts';
import type { Suite } from '../suite.ts';

const WARM_UP_INPUT_COUNT = 100;

const suite: Suite = {
  title: 'Backends',
  method:
    'Each backend reads every corpus kernel, optimises it and selects its synchronisation instructions, on one thread. ' +
    "The baseline is Fenceline's own pipeline `all`, which reads and optimises the same kernels and writes nothing.",
  run({ sampleInputs }) {
    const inputs = sampleInputs(listCorpus()).map((kernel) => kernel.readBytes());
    const manager = new PassManager([standardPlugin, intelPlugin, nakPlugin]);
    const tools = [
      ...['intel-dg2', 'nak-sm75'].map((target) => ({
        tool: `Fenceline ${target}`,
        processInput: (bytes: Uint8Array) => manager.lower(readSpirv(bytes), target),
      })),
      { tool: 'Pipeline all', isPeer: true, processInput: (bytes: Uint8Array) => manager.run(readSpirv(bytes), 'all') },
    ];
    // The tools share their passes, so without this the first would pay for compiling them all.
    for (const bytes of sampleItems(inputs, WARM_UP_INPUT_COUNT))
      for (const { processInput } of tools) processInput(bytes);
    return [compareThroughput('Corpus', inputs, tools)];
  },
};

export default suite;
