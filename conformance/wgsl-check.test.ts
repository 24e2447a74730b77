import { checkWgsl } from '@fenceline/check';
import { hasPublicSets, listPublicWgsl } from './support/index.ts';

const testWithPublicSets = hasPublicSets() ? test : test.skip;

testWithPublicSets('with guessed uniforms, 90% of the tfjs kernels get a verdict, and none is a bug', () => {
  const results = listPublicWgsl('tfjs').map(({ name, source }) => ({
    name,
    ...checkWgsl(source, { timeout: 60_000 }),
  }));
  const listNames = (expected) => results.filter(({ verdict }) => verdict === expected).map(({ name }) => name);
  expect(listNames('bug')).toEqual([]);
  expect(listNames('unknown').length).toBeLessThan(0.1 * results.length);
});
