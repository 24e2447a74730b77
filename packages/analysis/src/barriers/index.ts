export type { BarrierPosition } from '../conflicts/sync-graph.ts';
export * from './apply-plan.ts';
export type * from './decisions.ts';
export * from './plan.ts';
export * from './report.ts';
