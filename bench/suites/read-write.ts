import { execFileSync } from 'node:child_process';
import { readSpirv, writeSpirv } from '@fenceline/spirv';
import { getToolPath, listCorpus, optimizeWithSpirvTools } from '../../conformance/support/index.ts';
import { compareThroughput } from '../measure.ts';
import type { Suite } from '../suite.ts';

function runSpirvOpt(input: Uint8Array): void {
  execFileSync(getToolPath('spirv-opt'), ['--skip-validation', '-', '-o', '-'], { input, maxBuffer: Infinity });
}

const suite: Suite = {
  title: 'Reading and writing SPIR-V',
  method:
    'Each tool reads every corpus kernel into its full IR and writes it back, on one thread. SPIRV-Tools runs no ' +
    'passes and no validation, once as a library in this process and once as one `spirv-opt` process per kernel.',
  run({ sampleInputs }) {
    const inputs = sampleInputs(listCorpus()).map((kernel) => kernel.readBytes());
    return [
      compareThroughput('Corpus', inputs, [
        { tool: 'Fenceline', processInput: (bytes) => writeSpirv(readSpirv(bytes)) },
        { tool: 'SPIRV-Tools library', isPeer: true, processInput: (bytes) => optimizeWithSpirvTools(bytes, []) },
        { tool: 'spirv-opt loop', isPeer: true, maximumInputCount: 100, processInput: runSpirvOpt },
      ]),
    ];
  },
};

export default suite;
