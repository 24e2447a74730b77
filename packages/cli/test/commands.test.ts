import { closeSync, openSync, truncateSync } from 'node:fs';
import { parseModule } from '@fenceline/ir';
import { writeSpirv } from '@fenceline/spirv';
import { createKernel } from '@fenceline/testing';
import { BARRIER, createPassSource, KERNEL_BYTES, KERNEL_TEXT, useCli } from './support.ts';

const cli = useCli();
beforeEach(() => cli.writeFiles({ 'a.spv': KERNEL_BYTES }));

const countBarrierLines = (text) => text.match(/^ +barrier /gm)?.length ?? 0;

describe('opt', () => {
  test('writes the format of the extension, and summarises the changes', () => {
    const { status, stderr } = cli.run('opt a.spv -o out.fir --passes combine-barriers');
    expect(status).toBe(0);
    expect(stderr).toBe('1 of 1 shader changed: control barriers 2 -> 1, memory barriers 0 -> 0\n');
    expect(countBarrierLines(cli.readText('out.fir'))).toBe(1);
  });

  test.each(['thin-atomic-fences', 'repeat(remove-unused-modes)', 'nak-add-barriers'])(
    'writes the result of %s only in the text form',
    (passes) => {
      const { status, stderr } = cli.run(`opt a.spv -o out.spv --passes ${passes}`);
      expect([status, cli.listFiles()]).toEqual([2, ['a.spv']]);
      expect(stderr).toContain('is valid only in a backend');
      expect(cli.run(`opt a.spv -o out.fir --passes ${passes}`).status).toBe(0);
    },
  );

  test('optimises a barrier whose scope is a specialisation constant once --spec gives its value', () => {
    const declarations = 'Decorate %scope SpecId 0\n%scope: u32 = SpecConstant 2';
    const text = createKernel('ControlBarrier u32(2) %scope u32(264)', { declarations });
    cli.writeFiles({ 'scope.spv': writeSpirv(parseModule(text)) });
    expect(cli.run('opt scope.spv -o - --output-format fir').stdout).toContain('ControlBarrier');
    expect(cli.run('print scope.spv --spec 0=2').stdout).toContain(BARRIER);
    expect(cli.run('opt scope.spv --spec 0=2 --dry-run').stderr).toContain('control barriers 1 -> 0');
  });

  test('runs the barriers pipeline by default', () => {
    expect(cli.runJson('opt a.spv --dry-run')).toEqual([expect.objectContaining({ file: 'a.spv', changed: true })]);
  });

  test('keeps relative names, skips other files and does not read its own outputs', () => {
    cli.writeFiles({
      'sub/Ü.SPV': KERNEL_BYTES,
      'sub/b.fir': KERNEL_TEXT,
      'notes.txt': '',
      'out/old.spv': KERNEL_BYTES,
    });
    expect(cli.run('opt . -o out --passes none').status).toBe(0);
    expect(cli.listFiles('out')).toEqual(['a.spv', 'old.spv', 'sub', 'sub/b.fir', 'sub/Ü.SPV']);
    expect(cli.readFile('out/sub/Ü.SPV')).toEqual(KERNEL_BYTES);
  });

  test('names outputs relative to the base of a glob, or to the common directory of files', () => {
    cli.writeFiles({ 'in/x/k.spv': KERNEL_BYTES, 'in/y/k.spv': KERNEL_BYTES });
    const listOutputs = (inputs) => cli.runJson(`opt ${inputs} -o out`).map(({ output }) => output);
    expect(listOutputs('in/**/*.spv')).toEqual(['out/x/k.spv', 'out/y/k.spv']);
    expect(listOutputs('in/x/k.spv in/y/k.spv ./in/x/k.spv')).toEqual(['out/x/k.spv', 'out/y/k.spv']);
  });

  test('reads standard input and writes standard output', () => {
    expect(cli.run('opt - -o - --passes none', { input: KERNEL_BYTES }).stdoutBytes).toEqual(KERNEL_BYTES);
    const { stdout } = cli.run('opt - -o - --passes combine-barriers --print-barriers', { input: KERNEL_TEXT });
    expect(() => parseModule(stdout)).not.toThrow();
  });

  test('writes a dependency file with escaped paths', () => {
    cli.writeFiles({ 'a $#.spv': KERNEL_BYTES, 'p.mjs': createPassSource('nothing', '') });
    cli.run(['opt', 'a $#.spv', '-o', 'o ut.spv', '--depfile', 'out.d', '--plugin', 'p.mjs']);
    expect(cli.readText('out.d')).toBe('o\\ ut.spv: a\\ $$\\#.spv p.mjs\n');
  });

  test('prints, diffs, times and bisects passes', () => {
    const passes = '--dry-run --passes gather-info,combine-barriers';
    const { stderr } = cli.run(`opt a.spv ${passes} --print-after gather-info --diff-after all --time-passes`);
    expect(stderr).toContain('; a.spv after gather-info (no change)\nfenceline-ir 1');
    expect(stderr.match(/^[-+] .*/gm)).toEqual([expect.stringContaining(`-  ${BARRIER}`)]);
    expect(stderr).toMatch(/ms +combine-barriers +1 run, 1 with changes/);
    expect(cli.run(`opt a.spv ${passes} --opt-bisect-limit 1`).stderr).toMatch(
      /^bisect: running pass 1 \(gather-info\).*\nbisect: skipping pass 2 \(combine-barriers\).*\n0 of 1/,
    );
  });

  test('shows remarks only on request', () => {
    expect(cli.run('opt a.spv --dry-run -q --passes combine-barriers').stderr).toBe('');
    expect(cli.run('opt a.spv --dry-run -q --passes combine-barriers --remarks').stderr).toMatch(/^a.spv: remark: /);
  });
});

test('info reports each entry point, and --spec decides its sizes', () => {
  const declarations = `Decorate %size SpecId 7\n%size: u32 = SpecConstant 1\n%Row = TypeArray u32 %size
    %row: ptr<Workgroup,%Row> = Variable Workgroup`;
  cli.writeFiles({ 'b.fir': createKernel('%all: %Row = Load %row', { declarations }) });
  const [first, second] = cli.runJson('info a.spv b.fir --spec 7=0x10').map(({ entryPoints }) => entryPoints);
  expect(first).toMatchObject([{ name: 'main', stage: 'compute', usesControlBarrier: true, usesMemoryBarrier: true }]);
  expect(second).toMatchObject([{ usesControlBarrier: false, sharedMemoryBytes: 64 }]);
  const { stdout, stderr } = cli.run('info b.fir --spec 8=1');
  expect(stdout).toMatch(/shared memory +specialisable/);
  expect(stderr).toMatch(/warning: no input has .* "8"/);
});

test('print gives the same text for a file with a BOM and CRLF, and draws SVG', () => {
  cli.writeFiles({ 'a.fir': KERNEL_TEXT, 'B.FIR': `\ufeff${KERNEL_TEXT.replaceAll('\n', '\r\n')}` });
  const [plain, windows] = cli.runJson('print a.fir B.FIR').map(({ text }) => text);
  expect(countBarrierLines(plain)).toBe(2);
  expect(windows).toBe(plain);
  expect(cli.run('print a.spv --format svg').stdout).toMatch(/^<svg [^]*execution=workgroup[^]*<\/svg>\n$/);
});

test('passes lists options and pipelines', () => {
  const { stdout } = cli.run('passes');
  expect(stdout).toMatch(/combine-barriers .*\n +policy=default .*intel/);
  expect(stdout).toMatch(/Pipelines\n +none /);
});

describe('bad input', () => {
  test('each bad file gets one located message, and the others are processed', () => {
    cli.writeFiles({
      'empty.spv': '',
      'short.spv': KERNEL_BYTES.subarray(0, 62),
      'bad.fir': 'fenceline-ir 1\nCapability Bogus\n',
      'huge.spv': '',
      'out/empty.spv': 'previous',
    });
    truncateSync(cli.getPath('huge.spv'), 2 ** 26 + 1);
    const { status, stderr } = cli.run('opt empty.spv short.spv bad.fir huge.spv missing.spv *.none a.spv -o out -q');
    expect(status).toBe(2);
    expect(stderr.split('\n')).toEqual([
      'empty.spv: error: byte 0: the file is empty',
      'short.spv: error: byte 60: the file ends inside a word',
      'bad.fir:2:12: error: "Bogus" is not a Capability',
      '  1 | fenceline-ir 1',
      '> 2 | Capability Bogus',
      '    |            ^',
      '  3 |',
      'huge.spv: error: the file exceeds the size limit of 64 MiB',
      'missing.spv: error: cannot read the file: no such file or directory',
      '*.none: error: no shader matches the glob',
      '',
    ]);
    expect(cli.listFiles('out')).toEqual(['a.spv', 'empty.spv']);
    expect(cli.readText('out/empty.spv')).toBe('previous');
    expect(cli.runJson('info bad.fir')[0].error).toMatch(/^bad.fir:2:12: /);
  });

  test.each(['size', 'size / 2'])('--spec cannot make @workgroup_size(%s) zero', (expression) => {
    cli.writeFiles({ 'a.wgsl': `override size = 64; @compute @workgroup_size(${expression}) fn main() {}` });
    const { status, stderr } = cli.run('opt a.wgsl -o b.spv --spec size=0');
    expect([status, stderr]).toEqual([2, expect.stringMatching(/"main" the workgroup size 0/)]);
    expect(cli.run('opt a.wgsl -o b.spv --spec size=2').status).toBe(0);
  });

  test.each([
    ['check', /^1 shader: 1 proved$/m],
    ['opt --dry-run', /^1 of 1 shader changed: /m],
  ])('the summary of %s omits a glob without matches', (command, expected) => {
    expect(cli.run(`${command} a.spv *.none`)).toMatchObject({ status: 2, stderr: expect.stringMatching(expected) });
  });

  test.each(['a;b.spv', 'a\nb.spv'])('--depfile refuses the path %j before it writes', (name) => {
    cli.writeFiles({ [name]: KERNEL_BYTES });
    expect(cli.run(['opt', name, '-o', 'out/b.spv', '--depfile', 'out/b.d']).stderr).toMatch(/--depfile cannot list/);
    expect(cli.listFiles()).not.toContain('out');
  });

  test.each(['info', 'lower -t intel-tgl', 'opt --dry-run --print-barriers'])(
    '%s prints no control character of a file name',
    (command) => {
      cli.writeFiles({ 'a\x1b\n.spv': KERNEL_BYTES });
      expect(cli.run(`${command} a\x1b\n.spv`).stdout).toMatch(/^a\ufffd\ufffd\.spv: /);
    },
  );

  test('endless standard input stops at the size limit', () => {
    const descriptor = openSync('/dev/zero', 'r');
    expect(cli.run('info -', { stdio: [descriptor, 'pipe', 'pipe'] }).stderr).toMatch(/<stdin>: error: .*size limit/);
    closeSync(descriptor);
  });

  test.each([
    ['opt a.spv -o b.spv --passes nope', /unknown pass or pipeline "nope"/],
    ['opt a.spv -o b.spv --passes combine-barriers(policy=x)', /option policy of pass combine-barriers must be one of/],
    ['opt a.spv -o b.spv --print-after nope', /unknown pass "nope"/],
    ['opt a.spv -o b.spv --bogus', /unknown option '--bogus'/],
    ['opt a.spv -o b.spv --jobs 0', /at least 1/],
    ['opt a.spv -o b.spv --spec 1=x', /Expected a number/],
    ['opt a.spv --fix --check', /cannot be used with/],
    ['opt a.spv', /needs an output/],
    ['info', /expected an input/],
    ['optimise', /unknown command/],
  ])('%s is a usage error', (args, expected) => {
    const { status, stderr } = cli.run(args);
    expect(status).toBe(2);
    expect(stderr).toMatch(expected);
    expect(stderr).toMatch(/^fenceline: error: /);
    expect(stderr.match(/error:/g)).toHaveLength(1);
    expect(cli.listFiles()).toEqual(['a.spv']);
  });
});
