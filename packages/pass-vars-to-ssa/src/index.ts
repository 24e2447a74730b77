/**
 * Promotes local and private variables to SSA values.
 * @module @fenceline/pass-vars-to-ssa
 */
import { promoteVariables } from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';

/** Replaces the loads and stores of local variables, and of `Private` ones that one entry function uses, with values. */
export const varsToSsa: Pass = {
  name: 'vars-to-ssa',
  apiVersion: 1,
  description: 'Promotes local and private variables to SSA values.',
  preserves: ['control-flow'],
  run: ({ module, analyses }) => promoteVariables(module, analyses),
};

export default varsToSsa;
