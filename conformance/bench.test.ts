import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { timeKernels } from '../bench/gpu/time.ts';
import { VARIANTS, getVariantDirectory } from '../bench/gpu/variants.ts';
import { computeGeometricMean, computeMedian } from '../bench/measure.ts';
import { formatChart } from '../bench/report/chart.ts';
import { formatTable } from '../bench/report/table.ts';
import { compileGlsl, getFixturePath } from './support/index.ts';

function createComparison(higherIsBetter) {
  const measurements = [
    { tool: 'a<b|c', value: 1200 },
    { tool: 'Fast peer', value: 400, isPeer: true },
    { tool: 'Slow peer', value: 12, isPeer: true },
  ];
  return { workload: 'Corpus', unit: 'units', higherIsBetter, measurements };
}

test('computes medians and geometric means', () => {
  expect([computeMedian([10, 1, 2]), computeMedian([10, 1, 2, 4])]).toEqual([2, 3]);
  expect(computeGeometricMean([2, 8])).toBeCloseTo(4);
});

test('the table compares with the best peer in either direction', () => {
  expect(formatTable([createComparison(true)])).toMatch(/a<b\\\|c +\| 1,200 units \| 3\.00x/);
  expect(formatTable([createComparison(false)])).toContain('0.01x');
});

test('the chart scales bars from zero and escapes names', () => {
  const chart = formatChart([createComparison(true)]);
  expect([...chart.matchAll(/width="(\d+)" height="18"/g)].map((match) => match[1])).toEqual(['350', '117', '4']);
  expect(chart).toContain('a&#60;b');
});

describe('the GPU benchmark', () => {
  const source = readFileSync(getFixturePath('benchmarks', 'reduce.comp'), 'utf8');
  let directory;
  beforeEach(() => {
    directory = mkdtempSync(join(tmpdir(), 'fenceline-'));
  });
  afterEach(() => rmSync(directory, { recursive: true }));

  function timeWithOptimizedSource(optimizedSource) {
    for (const { directoryName, isPeer } of VARIANTS) {
      const variantDirectory = getVariantDirectory(directory, directoryName);
      mkdirSync(variantDirectory, { recursive: true });
      writeFileSync(join(variantDirectory, 'reduce.spv'), compileGlsl(isPeer ? source : optimizedSource));
    }
    return timeKernels(directory, { workgroupCount: 4, runCount: 1 });
  }

  test('times every variant', async () => {
    const [{ workload, measurements }] = await timeWithOptimizedSource(source.replaceAll('groupMemoryBarrier();', ''));
    expect([workload, ...measurements.map(({ value }) => value > 0)]).toEqual(['reduce', true, true, true]);
  });

  test('rejects a variant whose results differ', async () => {
    await expect(timeWithOptimizedSource(source.replaceAll(' barrier();', ''))).rejects.toThrow(
      /fenceline opt.* differ/,
    );
  });
});
