import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { FIXED_WGSL, RACING_WGSL } from '../packages/cli/test/racing-shader.ts';
import { useCli } from '../packages/cli/test/support.ts';
import { CLI_PATH, compileGlsl } from './support/index.ts';
import { installSarifSchema } from './support/install.ts';

const cli = useCli(CLI_PATH);

/** Lines 6 and 7 race. */
const RACING_GLSL = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Output { uint values[]; };
shared uint tile[64];
void main() {
  tile[gl_LocalInvocationIndex] = 1;
  values[gl_GlobalInvocationID.x] = tile[63 - gl_LocalInvocationIndex];
}`;
const SUPPRESSED_GLSL = RACING_GLSL.replace('= 1;', '= 1; // fenceline-ignore race tile');

test('--format sarif is valid against the schema', () => {
  const { schemaPath, modulesDirectory } = installSarifSchema();
  const requirePeer = createRequire(join(modulesDirectory, 'index.js'));
  const ajv = new (requirePeer('ajv'))({ allErrors: true, format: 'full', schemaId: 'auto' });
  ajv.addMetaSchema(requirePeer('ajv/lib/refs/json-schema-draft-04.json'));
  const validate = ajv.compile(JSON.parse(readFileSync(schemaPath, 'utf8')));
  cli.writeFiles({
    'project/accepted.wgsl': RACING_WGSL,
    'project/a b/é [1].wgsl': RACING_WGSL,
    'project/clean.wgsl': FIXED_WGSL,
    'project/divergent.wgsl': FIXED_WGSL.replace('workgroupBarrier();', 'if i < 64 { workgroupBarrier(); }'),
    'project/dynamic.ts': 'const f = (size) => `@compute @workgroup_size(${size})`;',
    'project/invalid.wgsl': 'fn (',
    'project/stripped.spv': compileGlsl(RACING_GLSL),
    'project/suppressed.comp': SUPPRESSED_GLSL,
    'outside.comp': RACING_GLSL,
  });
  const runCheck = (args) => cli.run(`check ${args}`, { cwd: cli.getPath('project') }).stdout;
  runCheck('accepted.wgsl --baseline baseline.json --update-baseline');
  const [log, emptyLog] = ['. ../outside.comp missing.wgsl --baseline baseline.json', 'clean.wgsl'].map((args) =>
    JSON.parse(runCheck(`${args} --format sarif`)),
  );
  for (const candidate of [log, emptyLog]) expect(validate(candidate) || validate.errors).toBe(true);
  const [{ results, invocations }] = log.runs;
  expect(results.map(({ ruleId, suppressions }) => suppressions[0]?.kind ?? ruleId)).toEqual([
    'race',
    'external',
    'divergent-barrier',
    'unknown',
    'race',
    'inSource',
    'race',
  ]);
  expect(invocations[0].toolExecutionNotifications).toHaveLength(2);
  results[0].level = 'fatal';
  expect(validate(log)).toBe(false);
});

test('a comment suppresses a finding in GLSL, and --fix then leaves the file as it is', () => {
  cli.writeFiles({ 'a.comp': SUPPRESSED_GLSL });
  for (const args of ['a.comp', 'a.comp --fix'])
    expect(cli.runJson(`check ${args}`)).toMatchObject([{ verdict: 'tested', suppressed: [{ kind: 'race' }] }]);
  expect(cli.readText('a.comp')).toBe(SUPPRESSED_GLSL);
});
