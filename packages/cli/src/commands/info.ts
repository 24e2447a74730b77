import {
  type BindingInfo,
  type EntryPointInfo,
  gatherShaderInfo,
  type InterfaceInfo,
  type ShaderInfo,
} from '@fenceline/pass-gather-info';
import { getInputLabel } from '../files/inputs.ts';
import { formatTable } from '../terminal/text.ts';
import type { FileCommand } from './command.ts';

const SPECIALIZABLE = 'specialisable';

function formatBinding({ set, binding, name, isRead, isWritten }: BindingInfo): string {
  const access = [isRead && 'read', isWritten && 'written'].filter(Boolean).join(', ');
  return `${set}:${binding} ${name}${access && ` (${access})`}`;
}

function formatInterface({ name, location, builtIn }: InterfaceInfo): string {
  return builtIn ?? (location === undefined ? name : `${name} (location ${location})`);
}

function listFacts(info: EntryPointInfo): string[][] {
  const features = Object.entries({
    'control barriers': info.usesControlBarrier,
    'memory barriers': info.usesMemoryBarrier,
    atomics: info.usesAtomics,
    'subgroup operations': info.usesSubgroupOperations,
    discard: info.usesDiscard,
  }).flatMap(([name, isUsed]) => (isUsed ? [name] : []));
  const { workgroupSize = [], sharedMemoryBytes } = info;
  return [
    ['workgroup size', workgroupSize.map((size) => size ?? SPECIALIZABLE).join(' x ')],
    [
      'shared memory',
      sharedMemoryBytes === null ? SPECIALIZABLE : sharedMemoryBytes ? `${sharedMemoryBytes} bytes` : '',
    ],
    ['uses', features.join(', ')],
    ...info.bindings.map((binding) => ['binding', formatBinding(binding)]),
    ['inputs', info.inputs.map(formatInterface).join(', ')],
    ['outputs', info.outputs.map(formatInterface).join(', ')],
    ['system values', info.systemValues.join(', ')],
  ].filter(([, value]) => value !== '');
}

/** `fenceline info`. */
export const infoCommand: FileCommand<object, ShaderInfo> = {
  options: [],
  processFile: async (job) => gatherShaderInfo((await job.loadShader()).module),
  formatText({ entryPoints }, input, { terminal }) {
    const label = terminal.colors.bold(getInputLabel(input));
    const sections = entryPoints.map(
      (info) => `${label}: ${info.stage} entry point ${JSON.stringify(info.name)}\n${formatTable(listFacts(info))}`,
    );
    return sections.join('') || `${label}: no entry points\n`;
  },
};
