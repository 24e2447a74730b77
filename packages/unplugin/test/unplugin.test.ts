import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fenceline } from '@fenceline/unplugin';
import { build } from 'esbuild';
import { rollup } from 'rollup';
import { FIXED_WGSL, RACING_WGSL } from '../../cli/test/racing-shader.ts';
import { processShader } from '../src/process-shader.ts';

const SURPLUS_WGSL = FIXED_WGSL.replace('  tile[i]', '  storageBarrier();\n  tile[i]');
const SUSPECT_WGSL = `@group(0) @binding(0) var<storage, read_write> output: u32;
@compute @workgroup_size(1) fn main() { output += 1; }`;

let directory;
beforeAll(() => void (directory = mkdtempSync(join(tmpdir(), 'fenceline-test-'))));
afterAll(() => rmSync(directory, { recursive: true }));

function writeProject(wgsl) {
  writeFileSync(join(directory, 'kernel.wgsl'), wgsl);
  writeFileSync(join(directory, 'main.js'), "import code from './kernel.wgsl'; result.code = code;");
  return join(directory, 'main.js');
}

const BUNDLERS = {
  async esbuild(input) {
    const { outputFiles } = await build({
      entryPoints: [input],
      bundle: true,
      write: false,
      logLevel: 'silent',
      plugins: [fenceline.esbuild()],
    });
    return outputFiles[0].text;
  },
  rollup: async (input) => (await (await rollup({ input, plugins: [fenceline.rollup()] })).generate({})).output[0].code,
};

test.each(Object.keys(BUNDLERS))(
  '%s fails on a race, and bundles the optimised text of a correct shader',
  async (name) => {
    await expect(BUNDLERS[name](writeProject(RACING_WGSL))).rejects.toThrow(/kernel.wgsl:[45]:\d+: race/);
    const comment = '// `${a}` "\\n" </script> é\n';
    const result = {};
    new Function('result', await BUNDLERS[name](writeProject(`\ufeff${comment}${SURPLUS_WGSL}`)))(result);
    expect(result.code).toBe(comment + FIXED_WGSL);
  },
);

test('failOn decides between errors and warnings', () => {
  const countMessages = (source, options) => {
    const { errors, warnings } = processShader(source, 'a.wgsl', options);
    return [errors.length, warnings.length];
  };
  expect(countMessages(SUSPECT_WGSL, {})).toEqual([0, 1]);
  expect(countMessages(SUSPECT_WGSL, { failOn: ['suspect'] })).toEqual([1, 0]);
  expect(countMessages(SUSPECT_WGSL, { check: () => ({ workgroupCount: [1, 1, 1] }) })).toEqual([0, 0]);
  expect(countMessages(RACING_WGSL, { failOn: [] })).toEqual([0, 1]);
  expect(countMessages(RACING_WGSL, { check: false })).toEqual([0, 0]);
  expect(countMessages('fn helper() {}', { failOn: ['unknown'] })).toEqual([1, 0]);
});

test('the text stays as it is without optimize, without an entry point, and with an accepted uniformity violation', () => {
  expect(processShader(SURPLUS_WGSL, 'a.wgsl', { optimize: false }).code).toBe(SURPLUS_WGSL);
  for (const source of [
    'fn wait() { workgroupBarrier(); }',
    SURPLUS_WGSL.replace('storageBarrier();', 'if i < 64 { storageBarrier(); } // fenceline-ignore'),
  ]) {
    expect(processShader(source, 'a.wgsl', {})).toMatchObject({ code: source, errors: [] });
  }
});

test('a type error has a location and a frame', () => {
  expect(processShader(FIXED_WGSL.replace('63', 'last'), 'a.wgsl', {}).errors).toMatchObject([
    { loc: { file: 'a.wgsl', line: 6, column: 21 }, frame: expect.stringMatching(/^6 \| .*\n.* \^{4}$/) },
  ]);
});
