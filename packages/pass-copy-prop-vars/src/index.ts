/**
 * Forwards stored and loaded values to later loads.
 * @module @fenceline/pass-copy-prop-vars
 */
import { memoryAnalysis } from '@fenceline/analysis';
import type { Pass } from '@fenceline/ir';
import { Forwarder } from './forwarder.ts';

/**
 * Replaces a load by the value that a dominating store wrote or a dominating load read, and deletes a store of the value
 * that memory already holds. A value is forgotten at an aliasing write, an acquire and a control barrier.
 */
export const copyPropVars: Pass = {
  name: 'copy-prop-vars',
  apiVersion: 1,
  description: 'Forwards stored and loaded values to later loads.',
  preserves: ['control-flow'],
  run(context) {
    const memory = context.analyses.get(memoryAnalysis);
    for (const target of context.module.functions) new Forwarder(context, memory, target).run();
  },
};

export default copyPropVars;
