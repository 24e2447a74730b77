/**
 * Tests passes under any test runner.
 * @module @fenceline/testing
 */
export * from './compare.ts';
export * from './kernel.ts';
export * from './pass-tester.ts';
export * from './sample-shaders.ts';
