import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { disassembleSpirv, CLI_PATH, validateSpirv } from './support/index.ts';

const KERNEL = `override size = 64u;
var<workgroup> tile: array<u32, 64>;
@group(0) @binding(0) var<storage, read_write> größe: array<u32>;
@compute @workgroup_size(size)
fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = i;
  workgroupBarrier();
  workgroupBarrier();
  größe[i] = tile[63 - i];
}
`;
const OPTIMIZED = KERNEL.replace('  workgroupBarrier();\n', '');
const DIVERGENT = KERNEL.replace('tile[i] = i;', 'if i == 0 { return; }');

let directory;
beforeEach(() => (directory = mkdtempSync(join(tmpdir(), 'fenceline-wgsl-'))));
afterEach(() => rmSync(directory, { recursive: true }));

/** Runs the command with `source` as the file a.wgsl. */
function runCommand(source, commandLine) {
  writeFileSync(join(directory, 'a.wgsl'), source);
  return spawnSync(process.execPath, [CLI_PATH, ...commandLine.split(' ')], { cwd: directory, encoding: 'utf8' });
}

const readOutput = (name) => readFileSync(join(directory, name));

test.each([
  ['LF', (text) => text],
  ['CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('opt changes only barriers in a file with %s', (_, encode) => {
  expect(runCommand(encode(KERNEL), 'opt a.wgsl -o b.wgsl').status).toBe(0);
  expect(readOutput('b.wgsl').toString()).toBe(encode(OPTIMIZED));
});

test.each(['a.wgsl', 'a.fir'])('opt compiles %s to SPIR-V with the guarantees of WGSL', (input) => {
  runCommand(KERNEL, 'opt a.wgsl -o a.fir --passes none');
  const { stderr } = runCommand(KERNEL, `opt ${input} -o b.spv --spec size=64`);
  const spirv = new Uint8Array(readOutput('b.spv'));
  expect(stderr).toMatch(/^1 of 1 shader changed: control barriers 2 -> 1/);
  expect(validateSpirv(spirv)).toBeUndefined();
  expect(disassembleSpirv(spirv).match(/OpControlBarrier/g)).toHaveLength(2);
  expect(disassembleSpirv(spirv)).toContain('UMin');
});

test('opt warns that WGSL written with --spec depends on the values', () => {
  const { stderr } = runCommand(KERNEL, 'opt a.wgsl -o b.wgsl --spec size=64');
  expect(stderr).toContain('valid only for the given values of the overrides size');
});

test('opt reports the chain of a uniformity error and writes nothing, but info reads the module', () => {
  const { status, stderr } = runCommand(DIVERGENT, 'opt a.wgsl -o b.wgsl');
  expect(status).toBe(2);
  expect(stderr).toContain("a.wgsl:7:3: error: 'workgroupBarrier' must only be called from uniform control flow");
  expect(stderr).toContain('a.wgsl:6:6: control flow depends on this condition');
  expect(existsSync(join(directory, 'b.wgsl'))).toBe(false);
  expect(JSON.parse(runCommand(DIVERGENT, 'info a.wgsl --format json').stdout).files[0].entryPoints).toMatchObject([
    { name: 'main', stage: 'compute', usesControlBarrier: true },
  ]);
});

test('SPIR-V cannot be written as WGSL', () => {
  runCommand(KERNEL, 'opt a.wgsl -o a.spv');
  expect(runCommand(KERNEL, 'opt a.spv -o b.wgsl')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('only a WGSL input'),
  });
});

test('a file that is not UTF-8 is refused', () => {
  const result = runCommand(Buffer.from(KERNEL, 'latin1'), 'print a.wgsl');
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('not valid UTF-8') });
});

test('the code frame of minified input is short and marks the error', () => {
  const filler = '_=1;'.repeat(5000);
  const { stderr } = runCommand(`fn f(){${filler}_=missing;${filler}}`, 'print a.wgsl');
  const [heading, line, marker] = stderr.split('\n');
  expect(heading).toBe("a.wgsl:1:20010: error: unknown identifier 'missing'");
  expect(stderr.length).toBeLessThan(400);
  expect(marker.indexOf('^^^^^^^')).toBe(line.indexOf('missing'));
});
