import type { IntrinsicDefinition } from '@fenceline/ir';

const effects = { hasSideEffects: true, isConvergent: true };

/** `%barrier: u32 = bar_set_nv` (BSSY) creates a convergence barrier that records the active lanes. */
export const BAR_SET_NV: IntrinsicDefinition = { name: 'bar_set_nv', hasResult: true, effects };

/** `bar_sync_nv %barrier` (BSYNC) holds a lane until all recorded lanes have arrived or exited. */
export const BAR_SYNC_NV: IntrinsicDefinition = { name: 'bar_sync_nv', effects };

/** `%remaining: u32 = bar_break_nv %barrier` (BREAK) takes the executing lanes out of the record. */
export const BAR_BREAK_NV: IntrinsicDefinition = { name: 'bar_break_nv', hasResult: true, effects };
