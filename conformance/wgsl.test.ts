import { readFileSync } from 'node:fs';
import { PassManager, validateModule } from '@fenceline/ir';
import { standardPlugin } from '@fenceline/presets';
import { writeSpirv } from '@fenceline/spirv';
import { analyzeWgslUniformity, applyWgslGuarantees, readWgsl, writeWgsl } from '@fenceline/wgsl';
import {
  INVALID_PROGRAMS,
  TRUE_CONSTANTS,
  UNIFORMITY_PROGRAMS,
  VALID_PROGRAMS,
} from '../packages/wgsl/test/programs.ts';
import {
  getPublicSetPath,
  getTintErrors,
  hasPublicSets,
  listPublicWgsl,
  listWgslCases,
  sampleSweep,
  validateSpirv,
} from './support/index.ts';

const testWithPublicSets = hasPublicSets() ? test : test.skip;
const manager = new PassManager([standardPlugin]);
const listValidCases = () => listWgslCases().filter(({ expected }) => expected.verdict !== 'divergent-barrier');

function findCompileErrors(inputs, pipeline = 'none') {
  return inputs.flatMap(({ name, source }) => {
    const module = readWgsl(source, { fileName: name });
    manager.run(module, pipeline);
    const [problem] = validateModule(module);
    applyWgslGuarantees(module);
    const error = problem?.message ?? validateSpirv(writeSpirv(module), { scalarBlockLayout: false });
    return error ? [`${name}: ${error}`] : [];
  });
}

describe('spirv-val accepts the SPIR-V of', () => {
  test('the cases', () => expect(findCompileErrors(listValidCases())).toEqual([]));

  test('the programs of the unit tests', () => {
    expect(findCompileErrors(VALID_PROGRAMS.map((source) => ({ name: source, source })))).toEqual([]);
  });

  test('modules after every optimisation', () => {
    const publicInputs = hasPublicSets() ? [...listPublicWgsl('tint-wgsl'), ...listPublicWgsl('tfjs')] : [];
    const programs = VALID_PROGRAMS.map((source) => ({ name: source, source }));
    expect(
      findCompileErrors([...programs, ...sampleSweep([...listValidCases(), ...publicInputs], 200)], 'all'),
    ).toEqual([]);
  });

  test('64-bit atomics', () => {
    const source = `enable atomic_vec2u_min_max; @group(0) @binding(0) var<storage, read_write> a: array<atomic<vec2u>>;
      @compute @workgroup_size(1) fn main() { atomicStoreMin(&a[0], vec2(1, 2)); atomicStoreMax(&a[1], vec2u(3)); }`;
    expect(findCompileErrors([{ name: 'atomics', source }])).toEqual([]);
  });

  testWithPublicSets.each([
    ['tint-wgsl', 2026],
    ['tfjs', 51],
  ])('%s', (set, count) => {
    const inputs = listPublicWgsl(set);
    expect(inputs).toHaveLength(count);
    expect(findCompileErrors(inputs)).toEqual([]);
  });
});

describe('the uniformity analysis', () => {
  const findError = (source) => analyzeWgslUniformity(source).find(({ severity }) => severity === 'error');

  testWithPublicSets("reports the lines that Tint's tests expect", () => {
    const { tests } = JSON.parse(readFileSync(getPublicSetPath('tint-uniformity', 'expected.json'), 'utf8'));
    const expectations = new Map(tests.map((entry) => [entry.file, entry]));
    const inputs = listPublicWgsl('tint-uniformity').filter(({ source }) => !source.includes('enable chromium'));
    expect(inputs).toHaveLength(325);
    for (const { name, source } of inputs) {
      const { uniform, line = expect.any(Number) } = expectations.get(name);
      expect({ name, line: findError(source)?.location.line }).toEqual({ name, line: uniform ? undefined : line });
    }
  });

  test('finds the divergent barriers of the cases and no others', () => {
    for (const { name, source, expected } of listWgslCases()) {
      const line = expected.verdict === 'divergent-barrier' ? expected.lines[0] : undefined;
      expect({ name, line: findError(source)?.location.line }).toEqual({ name, line });
    }
  });
});

test('Tint confirms the verdicts of the unit tests', () => {
  const verdicts = [
    ...INVALID_PROGRAMS.map(([source]) => [source, false]),
    ...VALID_PROGRAMS.map((source) => [source, true]),
    ...TRUE_CONSTANTS.map((expression) => [`enable f16; const_assert ${expression};`, true]),
    ...UNIFORMITY_PROGRAMS,
  ];
  const errors = getTintErrors(verdicts.map(([source]) => source));
  expect(
    verdicts.flatMap(([source, isValid], index) => (isValid === !errors[index] ? [] : [[source, errors[index]]])),
  ).toEqual([]);
});

test('Tint accepts the source after barriers are removed and changed', () => {
  const inputs = [...listValidCases(), ...(hasPublicSets() ? listPublicWgsl('tfjs') : [])];
  const outputs = sampleSweep(
    inputs.filter(({ source }) => source.includes('Barrier()')),
    30,
  ).map(({ source }) => {
    const module = readWgsl(source);
    let index = 0;
    module.forEachBarrier((barrier) => {
      if (barrier.isPinned) return;
      if (index++ % 2) barrier.remove();
      else barrier.modes = ['shared', 'ssbo', 'image'];
    });
    return writeWgsl(source, module).code;
  });
  expect(outputs.filter((code) => code.includes('textureBarrier();')).length).toBeGreaterThan(25);
  expect(getTintErrors(outputs).filter(Boolean)).toEqual([]);
});

describe('the default pipeline', () => {
  const countBarriers = (code) => code.match(/Barrier\(\)/g)?.length ?? 0;

  function optimizeSource(source) {
    const module = readWgsl(source);
    manager.run(module, 'barriers');
    return writeWgsl(source, module).code;
  }

  test('leaves the minimum of barriers in the o cases, and no fewer in any case', () => {
    for (const { name, source, expected } of listValidCases()) {
      const surplusCount = countBarriers(optimizeSource(source)) - (expected.minControlBarriers ?? 0);
      expect({ name, surplusCount }).toEqual({
        name,
        surplusCount: name.startsWith('o') ? 0 : Math.max(surplusCount, 0),
      });
    }
  });

  test('changes only barrier statements, and Tint accepts the result', () => {
    const inputs = [
      ...listValidCases(),
      ...(hasPublicSets() ? [...listPublicWgsl('tfjs'), ...listPublicWgsl('tint-wgsl')] : []),
    ];
    const sources = inputs.map(({ source }) => source).filter((source) => countBarriers(source) > 0);
    const outputs = sources.map(optimizeSource);
    const stripBarriers = (code) => code.replace(/\w+Barrier\(\);|\s/g, '');
    expect(outputs.map(stripBarriers)).toEqual(sources.map(stripBarriers));
    expect(getTintErrors(outputs).filter(Boolean)).toEqual([]);
  });
});
