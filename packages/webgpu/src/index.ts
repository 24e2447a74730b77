/**
 * Checks and optimises WGSL in one call, and checks the dispatches of a running WebGPU application.
 * @module @fenceline/webgpu
 */
export {
  type CapturedDispatch,
  type CheckOptions,
  type CheckResult,
  checkWgsl,
  type Finding,
  type Verdict,
} from '@fenceline/check';
export type { SourceMap, WgslOutput } from '@fenceline/wgsl';
export type { Capture } from './device/capture.ts';
export { type DeviceChecker, type DeviceOptions, type DispatchReport, wrapDevice } from './device/wrap-device.ts';
export { formatExcerpt, formatFinding } from './format-finding.ts';
export { optimizeWgsl, type OptimizeOptions } from './optimize.ts';
