import { BUFFER_MODES, type MemoryMode, type ModeSet, NO_MODES } from '@fenceline/ir';

/**
 * Modes that barriers always name together, so that their conflicts are decided together. The channel `convergence`
 * names no memory: its pairs are a divergent branch and a later operation that needs the subgroup to have reconverged.
 */
export interface Channel {
  /** The name in explanations. */
  readonly name: 'buffer' | 'image' | 'shared' | 'output' | 'atomic-counter' | 'convergence';
  /** The modes. */
  readonly modes: ModeSet;
  /** Whether other workgroups and other shaders can access the memory. */
  readonly isDeviceMemory: boolean;
}

export const BUFFER: Channel = { name: 'buffer', modes: BUFFER_MODES, isDeviceMemory: true };
export const IMAGE: Channel = { name: 'image', modes: NO_MODES.union(['image']), isDeviceMemory: true };
export const SHARED: Channel = { name: 'shared', modes: NO_MODES.union(['shared']), isDeviceMemory: false };
export const OUTPUT: Channel = {
  name: 'output',
  modes: NO_MODES.union(['output', 'task-payload']),
  isDeviceMemory: false,
};
export const CONVERGENCE: Channel = { name: 'convergence', modes: NO_MODES, isDeviceMemory: false };

/** The channels that name memory, the costliest to fence first. */
export const MEMORY_CHANNELS: readonly Channel[] = [
  BUFFER,
  IMAGE,
  { name: 'atomic-counter', modes: NO_MODES.union(['atomic-counter']), isDeviceMemory: true },
  OUTPUT,
  SHARED,
];

const CHANNELS_BY_MODE = new Map(
  MEMORY_CHANNELS.flatMap((channel) => [...channel.modes].map((mode) => [mode, channel])),
);

/** Returns the channel of `mode`, unless no two invocations can conflict on it. */
export function findChannel(mode: MemoryMode): Channel | undefined {
  return CHANNELS_BY_MODE.get(mode);
}
