export { isStructured } from './control-flow.ts';
export type { DivergenceRule } from './data-flow.ts';
export {
  createDivergenceAnalysis,
  type Divergence,
  subgroupDivergenceAnalysis,
  workgroupDivergenceAnalysis,
} from './divergence.ts';
export type { DivergenceScope, DivergenceStep } from './facts.ts';
