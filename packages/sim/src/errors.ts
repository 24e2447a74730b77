import type { SimulationResult } from './types.ts';

/** Ends a run early with a status other than `completed`. */
export class SimulationAbort extends Error {
  constructor(
    readonly status: Exclude<SimulationResult['status'], 'completed'>,
    message: string,
  ) {
    super(message);
  }
}

/** Returns the error for `feature`, which the simulator cannot run. */
export function createUnsupportedError(feature: string): SimulationAbort {
  return new SimulationAbort('unsupported', `${feature} is not supported`);
}
