import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getToolPath, withTemporaryDirectory } from '../../conformance/support/index.ts';
import { measureCpuSeconds } from '../measure.ts';
import { COMMANDS } from '../scaling/commands.ts';
import { type Shape, SHAPES } from '../scaling/shapes.ts';
import type { Comparison, Measurement, Suite } from '../suite.ts';

const GROWTH_FACTOR = 10;
const PEER_TIMEOUT_SECONDS = 10;
/** Child processes are timed in clock ticks of this length. */
const MINIMUM_PEER_SECONDS = 0.01;
const MEASURE_PATH = fileURLToPath(new URL(`../scaling/measure-command${extname(import.meta.url)}`, import.meta.url));

interface Cost {
  readonly seconds: number;
  readonly peakKilobytes: number;
}

/** The paths of the small and the large input. */
type InputPair = readonly [string, string];

function writeInputs(shape: Shape, extension: 'spv' | 'wgsl', directory: string): InputPair {
  const [small, large] = [shape.baseCount, GROWTH_FACTOR * shape.baseCount].map((count) => {
    const path = join(directory, `${count}.${extension}`);
    writeFileSync(path, extension === 'spv' ? shape.createSpirv(count) : shape.createWgsl!(count));
    return path;
  });
  return [small!, large!];
}

function measureCommand(commandName: string, path: string): Cost {
  const args = [...process.execArgv, MEASURE_PATH, commandName, path];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

/** Returns no measurement if `spirv-opt` fails or times out on either input. */
function measurePeer(paths: InputPair, directory: string): Measurement[] {
  const times: number[] = [];
  for (const path of paths) {
    const args = ['-O', '--skip-validation', path, '-o', join(directory, 'out.spv')];
    let status: number | null = null;
    const seconds = measureCpuSeconds(
      () => ({ status } = spawnSync(getToolPath('spirv-opt'), args, { timeout: 1000 * PEER_TIMEOUT_SECONDS })),
    );
    if (status !== 0) return [];
    times.push(Math.max(seconds, MINIMUM_PEER_SECONDS));
  }
  return [{ tool: '`spirv-opt -O`, time', isPeer: true, value: times[1]! / times[0]! }];
}

function measureShape(shape: Shape, directory: string): Comparison {
  const spirvPaths = writeInputs(shape, 'spv', directory);
  const pairs = shape.createWgsl ? [spirvPaths, writeInputs(shape, 'wgsl', directory)] : [spirvPaths];
  const runs = pairs.flatMap((paths) =>
    Object.keys(COMMANDS).map((commandName) => ({
      label: `\`${commandName}\` on \`${extname(paths[0])}\``,
      costs: paths.map((path) => measureCommand(commandName, path)),
    })),
  );
  const findWorst = (field: keyof Cost, name: string): Measurement =>
    runs
      .map(({ label, costs: [small, large] }) => ({ tool: `${name}: ${label}`, value: large![field] / small![field] }))
      .reduce((worst, next) => (next.value > worst.value ? next : worst));
  const measurements = [findWorst('seconds', 'Time'), findWorst('peakKilobytes', 'Memory')];
  return {
    workload: `${shape.name}, ${shape.baseCount} to ${GROWTH_FACTOR * shape.baseCount}`,
    unit: 'times',
    higherIsBetter: false,
    measurements: [...measurements, ...measurePeer(spirvPaths, directory)],
  };
}

const suite: Suite = {
  title: 'Scaling',
  method:
    'Each figure is the cost of a generated shader divided by that of one a tenth of its size. `info`, `opt` with the ' +
    'pipelines `barriers` and `all`, and `lower` for two targets each run once on SPIR-V and on WGSL in a new process, and ' +
    'the worst ratio is shown. Time excludes loading the packages and includes JIT compilation; memory is the peak resident ' +
    `size of the process. \`spirv-opt\` is absent where it fails or needs more than ${PEER_TIMEOUT_SECONDS} s.`,
  run: ({ sampleInputs }) =>
    sampleInputs(SHAPES).map((shape) => withTemporaryDirectory((directory) => measureShape(shape, directory))),
};

export default suite;
