import { FIXED_WGSL, RACING_WGSL } from './racing-shader.ts';
import { useCli } from './support.ts';

const cli = useCli();
const SUPPRESSED_WGSL = RACING_WGSL.replace('- i];', '- i]; // fenceline-ignore race -- accepted');

test('--format github prints one escaped command for each problem', () => {
  cli.writeFiles({
    'a,%\n::b.wgsl': RACING_WGSL,
    'bad.wgsl': '\nfn (',
    'clean.wgsl': FIXED_WGSL,
    'ignored.wgsl': SUPPRESSED_WGSL,
  });
  const { status, stdout } = cli.run([
    'check',
    'a,%\n::b.wgsl',
    'bad.wgsl',
    'clean.wgsl',
    'ignored.wgsl',
    '--format',
    'github',
  ]);
  expect(status).toBe(2);
  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(
      /^::error file=a%2C%25%0A%3A%3Ab.wgsl,line=[45],col=\d+,title=fenceline race::invocation .*%0Afix: /,
    ),
    expect.stringMatching(/^::error file=bad.wgsl,line=2,col=4,title=fenceline input::/),
  ]);
});

test('--format sarif has findings, suppressions and errors', () => {
  cli.writeFiles({ 'a b/é#.wgsl': RACING_WGSL, 'bad.wgsl': 'fn (', 'ignored.wgsl': SUPPRESSED_WGSL });
  const [{ results, invocations }] = JSON.parse(cli.run('check . --format sarif').stdout).runs;
  expect(results).toMatchObject([
    {
      ruleId: 'race',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20b/%C3%A9%23.wgsl' } } }],
      suppressions: [],
    },
    { ruleId: 'race', suppressions: [{ kind: 'inSource' }] },
  ]);
  const lines = [...results[0].locations, ...results[0].relatedLocations].map(
    ({ physicalLocation }) => physicalLocation.region.startLine,
  );
  expect(lines.sort()).toEqual([4, 5]);
  expect(invocations).toMatchObject([{ executionSuccessful: false, toolExecutionNotifications: [{ level: 'error' }] }]);
});

test('a comment suppresses a finding in a template literal', () => {
  cli.writeFiles({ 'a.js': `const a = \`${SUPPRESSED_WGSL}\`;` });
  expect(cli.run('check a.js')).toMatchObject({ status: 0, stdout: expect.stringContaining('tested (1 suppressed') });
});

describe('the baseline', () => {
  const BASELINE = '--baseline ci/baseline.json';
  const listEntries = () =>
    JSON.parse(cli.readText('ci/baseline.json')).entries.map(({ file, kind }) => `${file} ${kind}`);

  test('accepts findings that move, and no new ones', () => {
    cli.writeFiles({ 'a.wgsl': RACING_WGSL, 'b.js': 'const f = (a) => `@compute @workgroup_size(${a})`;' });
    expect(cli.run(`check . ${BASELINE} --update-baseline`).status).toBe(0);
    expect(listEntries()).toEqual(['../a.wgsl race', '../b.js unknown']);
    cli.writeFiles({ 'a.wgsl': `// A new line.\n${RACING_WGSL.replaceAll('  ', '\t').replaceAll('\n', '\r\n')}` });
    expect(cli.run('check .. --baseline baseline.json --jobs 2', { cwd: cli.getPath('ci') }).status).toBe(0);
    cli.writeFiles({ 'a.wgsl': RACING_WGSL.replace('  output[g', '  output[g.x] = tile[63 - i];\n  output[g') });
    expect(cli.runJson(`check a.wgsl ${BASELINE}`)).toMatchObject([
      { verdict: 'bug', findings: [{}], baselined: [{}] },
    ]);
  });

  test('is updated only for the checked files, and not after an error', () => {
    cli.writeFiles({ 'a.wgsl': RACING_WGSL, 'b.wgsl': RACING_WGSL });
    cli.run(`check . ${BASELINE} --update-baseline`);
    cli.writeFiles({ 'a.wgsl': FIXED_WGSL, 'b.wgsl': 'fn (' });
    expect(cli.run(`check . ${BASELINE} --update-baseline`).status).toBe(2);
    expect(listEntries()).toHaveLength(2);
    cli.run(`check a.wgsl ${BASELINE} --update-baseline`);
    expect(listEntries()).toEqual(['../b.wgsl race']);
  });

  test.each([
    ['--update-baseline', /needs --baseline/],
    ['--baseline missing.json', /does not exist/],
    ['--baseline next.json --update-baseline', /"version" must be 1, not 2/],
    ['--baseline a.wgsl --update-baseline', /a.wgsl is invalid/],
  ])('%s is refused', (args, message) => {
    cli.writeFiles({ 'a.wgsl': RACING_WGSL, 'next.json': '{"version": 2}' });
    expect(cli.run(`check a.wgsl ${args}`)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
