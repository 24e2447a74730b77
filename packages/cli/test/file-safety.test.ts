import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { createKernel } from '@fenceline/testing';
import { BARRIER, createPassSource, KERNEL_BYTES, KERNEL_TEXT, useCli } from './support.ts';

const cli = useCli();
beforeEach(() => cli.writeFiles({ 'a.spv': KERNEL_BYTES, 'out.spv': 'previous' }));

test('a kill during a write leaves the previous output', () => {
  cli.writeFiles({
    'kill.cjs': `const fs = require('node:fs');
      const { writeFileSync } = fs;
      fs.writeFileSync = (path, data, options) => {
        writeFileSync(path, data.subarray(0, 40), options);
        process.kill(process.pid, 'SIGKILL');
      };`,
  });
  expect(cli.run('opt a.spv -o out.spv', { env: { NODE_OPTIONS: '--require ./kill.cjs' } }).signal).toBe('SIGKILL');
  expect(cli.readText('out.spv')).toBe('previous');
});

test('a write that runs out of space leaves the previous output and no temporary file', () => {
  const args = ['-c', 'trap "" XFSZ; ulimit -f 0; exec "$@"', 'sh', process.execPath, cli.commandPath];
  const { status, stderr } = spawnSync('sh', [...args, 'opt', 'a.spv', '-o', 'out.spv'], { cwd: cli.directory });
  expect([status, String(stderr)]).toEqual([2, 'a.spv: error: cannot write out.spv: file too large\n']);
  expect(cli.readText('out.spv')).toBe('previous');
  expect(cli.listFiles()).toEqual(['a.spv', 'out.spv']);
});

test('a read-only output is refused', () => {
  chmodSync(cli.getPath('out.spv'), 0o444);
  expect(cli.run('opt a.spv -o out.spv')).toMatchObject({ status: 2, stderr: expect.stringContaining('read-only') });
  expect(cli.readText('out.spv')).toBe('previous');
});

test('output over its own input keeps the symbolic link and the permissions', () => {
  chmodSync(cli.getPath('a.spv'), 0o640);
  symlinkSync('a.spv', cli.getPath('link.spv'));
  expect(cli.run('opt a.spv -o link.spv --passes combine-barriers').status).toBe(0);
  expect(lstatSync(cli.getPath('link.spv')).isSymbolicLink()).toBe(true);
  expect(statSync(cli.getPath('a.spv')).mode & 0o777).toBe(0o640);
  expect(cli.runJson('opt a.spv --dry-run')[0].before.controlBarriers).toBe(1);
});

test.each([
  ['opt x y -o new', 'x/k.spv and y/k.spv have the same output new/k.spv'],
  ['opt x y/j.fir -o y --output-format fir --depfile y/k.fir', '--depfile and x/k.spv have the same output y/k.fir'],
  ['opt x y/k.spv -o alias', 'the output of x/k.spv would replace the input y/k.spv'],
  ['opt y/j.fir -o y/j.fir --output-format spirv', 'the output of y/j.fir would replace the input y/j.fir'],
  ['opt x -o out.spv', 'the output out.spv must be a directory for these inputs'],
])('%s is refused before any write', (args, message) => {
  cli.writeFiles({ 'x/k.spv': KERNEL_BYTES, 'y/k.spv': 'other', 'y/j.fir': KERNEL_TEXT });
  symlinkSync('y', cli.getPath('alias'));
  const files = cli.listFiles();
  expect(cli.run(args)).toMatchObject({ status: 2, stderr: `fenceline: error: ${message}\n` });
  expect(cli.listFiles()).toEqual(files);
  expect([cli.readText('y/k.spv'), cli.readText('y/j.fir')]).toEqual(['other', KERNEL_TEXT]);
});

describe('workers', () => {
  const names = Array.from({ length: 12 }, (_, index) => `k${index + 10}.fir`);
  beforeEach(() =>
    names.forEach((name, index) =>
      cli.writeFiles({ [`in/${name}`]: createKernel(`${BARRIER}\n`.repeat(index), { workgroupSize: index + 1 }) }),
    ),
  );

  test('reports and outputs do not depend on their number', () => {
    cli.writeFiles({ 'in/k15.fir': 'corrupt' });
    const [single, parallel] = [1, 3].map((jobs) => ({
      ...cli.run(`opt in -o out${jobs} --jobs ${jobs} --print-barriers --diff-after all --remarks`),
      outputs: cli.listFiles(`out${jobs}`).map((name) => cli.readText(`out${jobs}/${name}`)),
    }));
    expect(single.outputs).toHaveLength(11);
    expect(parallel).toEqual(single);
  });

  test('a crash fails one input, and the others complete', () => {
    const body = 'if (module.entryPoints[0].getWorkgroupSize()[0] === 3) process.exit(0);';
    cli.writeFiles({ 'crash.mjs': createPassSource('crash', body) });
    const { status, stderr } = cli.run('opt in -o out --jobs 2 --plugin crash.mjs --passes crash -q');
    expect(status).toBe(2);
    expect(stderr).toMatch(/^in\/k12.fir: error: the worker thread crashed: .*\n$/);
    expect(names.filter((name) => !existsSync(cli.getPath(`out/${name}`)))).toEqual(['k12.fir']);
  });
});

test('--fix keeps the byte order mark and the line endings of the text form', () => {
  cli.writeFiles({ 'clean.fir': KERNEL_TEXT, 'Ü.FIR': `\ufeff${KERNEL_TEXT.replaceAll('\n', '\r\n')}` });
  expect(cli.run('opt clean.fir Ü.FIR --fix --jobs 1').status).toBe(0);
  expect(cli.readText('clean.fir')).not.toBe(KERNEL_TEXT);
  expect(cli.readText('Ü.FIR')).toBe(`\ufeff${cli.readText('clean.fir').replaceAll('\n', '\r\n')}`);
});
