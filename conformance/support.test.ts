import {
  assembleSpirv,
  compileGlsl,
  disassembleSpirv,
  getVulkanEnvironment,
  hasPublicSets,
  listControlFlowModules,
  listCorpus,
  listGlslCases,
  listPublicModules,
  listWgslCases,
  optimizeWithSpirvTools,
  sampleItems,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const SOURCE = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { uint result[]; };
void main() { uint unused = 2u; barrier(); result[gl_LocalInvocationIndex] = 7u; }`;

describe('compileGlsl', () => {
  test('gives the same module in process as the glslang program', () => {
    expect(disassembleSpirv(compileGlsl(SOURCE))).toBe(disassembleSpirv(compileGlsl(SOURCE, { args: ['--quiet'] })));
  });

  test('applies the stage, target environment and debug options', () => {
    const fragment = compileGlsl('#version 450\nvoid main() {}', { stage: 'frag', targetEnv: 'vulkan1.3' });
    expect(disassembleSpirv(fragment)).toContain('OpEntryPoint Fragment');
    expect(getVulkanEnvironment(fragment)).toBe('vulkan1.3');
    expect(disassembleSpirv(compileGlsl(SOURCE, { debug: '-g', fileName: 'a.comp' }))).toContain('OpString "a.comp"');
  });

  test('throws with the line of an error', () => {
    expect(() => compileGlsl('#version 450\nvoid main() { missing = 1; }')).toThrow(/0:2: 'missing'/);
  });
});

describe('SPIRV-Tools', () => {
  test('assembles its own disassembly', () => {
    const text = disassembleSpirv(compileGlsl(SOURCE), { friendlyNames: false });
    expect(disassembleSpirv(assembleSpirv(text, { preserveNumericIds: true }), { friendlyNames: false })).toBe(text);
    expect(() => assembleSpirv('OpCapability Shader\nOpMissing')).toThrow(/line 2/);
  });

  test('rejects a barrier that only Vulkan forbids', () => {
    const text = disassembleSpirv(compileGlsl(SOURCE));
    const bytes = assembleSpirv(text.replace('%uint_264 = OpConstant %uint 264', '%uint_264 = OpConstant %uint 8'));
    expect(validateSpirv(bytes, { targetEnv: 'spv1.3' })).toBeUndefined();
    expect(validateSpirv(bytes)).toMatch(/storage class/);
  });

  test('runs the requested passes only', () => {
    const bytes = compileGlsl(SOURCE);
    expect(optimizeWithSpirvTools(bytes, [])).toEqual(bytes);
    expect(disassembleSpirv(optimizeWithSpirvTools(bytes, ['-O']))).not.toContain('%unused');
    expect(() => optimizeWithSpirvTools(bytes, ['--missing'])).toThrow('unknown flag --missing');
  });
});

describe('inputs', () => {
  test('are valid', () => {
    const inputs = [...sampleSweep(listCorpus(), 20), ...listControlFlowModules(), ...listGlslCases()];
    const errors = inputs.map((input) => [input.name, validateSpirv(input.readBytes())]).filter(([, error]) => error);
    expect(errors).toEqual([]);
  });

  test('are complete', () => {
    expect(listCorpus()).toHaveLength(1941);
    expect([...listGlslCases(), ...listWgslCases()].filter((input) => input.expected.verdict)).toHaveLength(113);
  });

  (hasPublicSets() ? test : test.skip)('include the public sets', () => {
    expect(listPublicModules('dat3m')).toHaveLength(220);
  });

  test('are sampled in order and reproducibly', () => {
    const items = Array.from({ length: 100 }, (_, index) => index);
    const sample = sampleItems(items, 10);
    expect(sample).toHaveLength(10);
    expect(sample).toEqual(sampleItems(items, 10).sort((left, right) => left - right));
    expect(sample).not.toEqual(sampleItems(items, 10, 2));
    expect(sampleItems(items, 200)).toEqual(items);
  });
});
