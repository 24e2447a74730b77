import { createKernel } from '@fenceline/testing';
import { useCli } from './support.ts';

const cli = useCli();

const SOURCE = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 32>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) index: u32) {
  tile[index] = data[index];
  workgroupBarrier();
  workgroupBarrier();
  data[index] = tile[31 - index];
}`;
beforeEach(() => cli.writeFiles({ 'a.wgsl': SOURCE }));

test('gives the instructions as JSON, with and without optimisation', () => {
  const barrier = ['fence:slm:commit', 'stall', 'barrier'];
  expect(cli.runJson('lower a.wgsl --target intel-icl')).toMatchObject([{ file: 'a.wgsl', instructions: barrier }]);
  const [{ instructions, entryPoints }] = cli.runJson('lower a.wgsl --target intel-icl --no-optimize');
  expect(instructions).toEqual([...barrier, ...barrier]);
  expect(entryPoints[0].costs.map(({ location }) => location.line)).toEqual([5, 6]);
  expect(cli.runJson('lower a.wgsl --target intel-icl --simd 32')[0].instructions).toEqual([]);
});

test('puts each source line beside its cost on each target', () => {
  const { stdout } = cli.run('lower a.wgsl -t intel-hsw -t intel-lnl,nak-sm50 --no-optimize');
  expect(stdout.split('\n').slice(0, 9)).toEqual([
    'a.wgsl: compute entry point "main"',
    expect.stringMatching(/^ {2}source +intel-hsw +intel-lnl +nak-sm50$/),
    expect.stringMatching(/^ {2}a.wgsl:5 {2}workgroupBarrier\(\); +fence:data +wait-all +membar.sc.cta$/),
    expect.stringMatching(/^ +barrier$/),
    expect.stringMatching(/^ {2}a.wgsl:6 {2}workgroupBarrier\(\); +fence:data +wait-all +membar.sc.cta$/),
    expect.stringMatching(/^ +barrier$/),
    '',
    expect.stringMatching(/^ {2}instructions +4 +2 +2$/),
    expect.stringMatching(/^ {2}simdWidth +16 +32 +-$/),
  ]);
});

test("finds a plugin's backend, on workers too", () => {
  cli.writeFiles({
    'b.wgsl': SOURCE,
    'acme.mjs': `export default { name: 'acme', apiVersion: 1, backends: [{
      name: 'acme',
      targets: [{ name: 'acme-1' }],
      getPipeline: ({ optimize }) => (optimize ? 'combine-barriers' : []),
      selectInstructions: ({ module, emit }) => module.forEachBarrier(({ instruction }) => emit(instruction, 'sync')),
    }] };`,
  });
  const files = cli.runJson('lower a.wgsl b.wgsl --target acme-1 --plugin ./acme.mjs --jobs 2');
  expect(files.map(({ instructions }) => instructions)).toEqual([['sync'], ['sync']]);
});

test('reports a barrier that the target lacks, and continues with the other files', () => {
  cli.writeFiles({ 'wide.fir': createKernel('barrier execution=device') });
  const { status, stdout } = cli.run('lower wide.fir a.wgsl --target intel-tgl --format json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).files).toMatchObject([
    { error: expect.stringContaining('execution scope device') },
    { instructions: expect.arrayContaining(['barrier']) },
  ]);
});

test.each([
  ['lower a.wgsl', 'give --target with one of intel-ivb'],
  ['lower a.wgsl --target intel', 'unknown target "intel"'],
  ['lower a.wgsl --target intel-tgl --simd 4', 'must be one of 8, 16, 32, not 4'],
  ['lower a.wgsl --target nak-sm75 --simd 16', '--simd does not apply to nak-sm75'],
])('rejects "%s"', (args, message) => {
  expect(cli.run(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test.each(['lower --target intel-tgl', 'opt --passes all -o out.spv', 'check'])(
  '%s reports a malformed module as bad input, in one message',
  (command) => {
    const body = `%local: u32 = Variable Function
%pair: vec2<u32> = CompositeConstruct u32 u32(1)
%swapped: vec2<u32> = VectorShuffle %pair %pair 1 0
%first: u32 = CompositeExtract %swapped 1
Store %local %first`;
    cli.writeFiles({ 'bad.fir': createKernel(body) });
    const { status, stderr } = cli.run(`${command} bad.fir`);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^bad\.fir: error: the input is not valid: [^\n]*\n$/);
  },
);
