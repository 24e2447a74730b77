import {
  compileGlsl,
  findDifference,
  findKernelMismatches,
  generateKernel,
  getComputeResults,
  listSeeds,
  optimizeWithSpirvTools,
  pickKernelOptions,
  validateSpirv,
} from './support/index.ts';

function generateKernels(count, fullCount, options = {}) {
  return listSeeds(count, fullCount).map((seed) => generateKernel(seed, { ...pickKernelOptions(seed), ...options }));
}

function findSourceMismatches(kernels, editSource) {
  return findKernelMismatches(kernels, (_, { source }) => compileGlsl(editSource(source)));
}

test('a seed determines the kernel', () => {
  expect(generateKernel(5)).toEqual(generateKernel(5));
  expect(generateKernel(5).source).not.toBe(generateKernel(6).source);
});

test('kernels compile to valid SPIR-V', () => {
  const errors = generateKernels(60, 2000).map(({ name, source }) => [name, validateSpirv(compileGlsl(source))]);
  expect(errors.filter(([, error]) => error)).toEqual([]);
});

test.each([
  'switch (',
  'do {',
  'continue;',
  'return;',
  'inout uint',
  'atomicExchange(',
  'slots[',
  'stride',
  '(lid >> 1)',
  'subgroupElect()',
  'exchangeAlias[(',
  'arrivalCount',
  'ticket',
  'SYNCHRONIZE();',
  '// surplus',
])('some kernel contains %s', (text) => {
  expect(generateKernels(60, 60).some(({ source }) => source.includes(text))).toBe(true);
});

// lavapipe runs one subgroup at a time from barrier to barrier, so the subgroup size changes the interleaving.
test('results do not depend on the subgroup size', async () => {
  const kernels = generateKernels(12, 300);
  const jobs = kernels.map(({ source, dispatch }) => ({ spirv: compileGlsl(source), dispatch }));
  const expected = await getComputeResults(jobs);
  const actual = await getComputeResults(jobs, { subgroupSize: 4 });
  expect(kernels.filter((_, index) => findDifference(expected[index].buffers, actual[index].buffers))).toEqual([]);
});

test('results do not depend on surplus barriers, on the binding of an alias, or on spirv-opt -O', async () => {
  const mismatches = await findKernelMismatches(generateKernels(12, 300), (_, { source }) => {
    const edited = source.replaceAll(/^.*\/\/ surplus$/gm, '').replaceAll('exchangeAlias[(', 'exchange[(');
    return optimizeWithSpirvTools(compileGlsl(edited), ['-O']);
  });
  expect(mismatches).toEqual([]);
});

test('deleting the barriers changes the results of most kernels', async () => {
  const kernels = generateKernels(12, 100);
  const mismatches = await findSourceMismatches(kernels, (source) =>
    source.replaceAll(/\b(barrier|controlBarrier)\(.*?\)/g, ''),
  );
  expect(mismatches.filter(({ message }) => message.startsWith('buffer')).length).toBeGreaterThan(kernels.length * 0.8);
});

test('deleting a single barrier often changes the results', async () => {
  const kernels = generateKernels(12, 100, { surplusBarriers: false, wideFences: false });
  const mismatches = await findSourceMismatches(kernels, (source) =>
    source.replace(/(void main[^]*?)barrier\(\);/, '$1'),
  );
  expect(mismatches.filter(({ message }) => message.startsWith('buffer')).length).toBeGreaterThan(kernels.length * 0.3);
});
