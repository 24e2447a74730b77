import { PassManager } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { listCorpus, optimizeWithSpirvTools } from '../../conformance/support/index.ts';
import { compareThroughput } from '../measure.ts';
import type { Comparison, Suite } from '../suite.ts';

const PEER_FLAGS = {
  cleanup: ['--ssa-rewrite', '--simplify-instructions', '--eliminate-dead-code-aggressive'],
  all: ['-O'],
  barriers: ['-O'],
};

function countInstructions(bytes: Uint8Array): number {
  let count = 0;
  readSpirv(bytes).forEachInLayoutOrder(() => count++);
  return count;
}

function comparePipeline(pipeline: keyof typeof PEER_FLAGS, inputs: readonly Uint8Array[]): Comparison[] {
  const manager = new PassManager([standardPlugin]);
  const optimize = (bytes: Uint8Array): Uint8Array => {
    const module = readSpirv(bytes);
    manager.run(module, pipeline);
    return writeSpirv(module);
  };
  const tools = [
    { tool: 'Fenceline', processInput: optimize },
    {
      tool: 'SPIRV-Tools library',
      isPeer: true,
      processInput: (bytes: Uint8Array) => optimizeWithSpirvTools(bytes, PEER_FLAGS[pipeline]),
    },
  ];
  const throughput = compareThroughput(`Corpus, ${pipeline}`, inputs, tools);
  // `-O` unrolls loops, so its instruction count is not comparable.
  if (pipeline !== 'cleanup') return [throughput];
  const measurements = tools.map(({ tool, isPeer, processInput }) => ({
    tool,
    isPeer,
    value: inputs.reduce((sum, bytes) => sum + countInstructions(processInput(bytes)), 0),
  }));
  return [
    throughput,
    { workload: `Corpus, output of ${pipeline}`, unit: 'instructions', higherIsBetter: false, measurements },
  ];
}

const suite: Suite = {
  title: 'The pipelines barriers, cleanup and all',
  method:
    'Each tool reads, optimises and writes every corpus kernel, on one thread and without validation. The peer of ' +
    `\`cleanup\` is \`${PEER_FLAGS.cleanup.join(' ')}\`, and the peer of the others is \`-O\`.`,
  run({ sampleInputs }) {
    const inputs = sampleInputs(listCorpus()).map((kernel) => kernel.readBytes());
    return (['barriers', 'cleanup', 'all'] as const).flatMap((pipeline) => comparePipeline(pipeline, inputs));
  },
};

export default suite;
