import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createPassPackage, runCreateCommand } from '@fenceline/create-pass';

let root;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'fenceline-'))));
afterEach(() => {
  rmSync(root, { recursive: true });
  jest.restoreAllMocks();
});

test.each([
  ['clamp', undefined, 'fenceline-pass-clamp'],
  ['nested/fenceline-pass-clamp', 'acme', '@acme/fenceline-pass-clamp'],
  ['clamp', '@acme', '@acme/fenceline-pass-clamp'],
])('%s with scope %s becomes the package %s', (path, scope, packageName) => {
  const directory = join(root, path);
  expect(createPassPackage(directory, { scope })).toEqual({ passName: 'clamp', packageName });
  const readFile = (name) => readFileSync(join(directory, name), 'utf8');
  expect(JSON.parse(readFile('package.json')).name).toBe(packageName);
  expect(readFile('src/index.ts')).toContain("name: 'clamp'");
  expect(readFile('README.md')).toContain(`--plugin ${packageName} --passes clamp`);
  expect(readFile('.gitignore')).toContain('dist/');
});

test.each(['My Pass', "it's", '2x', 'pass-', 'repeat', 'größe'])('the name %s writes nothing', (name) => {
  expect(() => createPassPackage(join(root, name))).toThrow(`"${name}" is not a valid pass name`);
  expect(readdirSync(root)).toEqual([]);
});

test('an invalid scope writes nothing', () => {
  expect(() => createPassPackage(join(root, 'clamp'), { scope: 'a"b' })).toThrow('is not a valid scope');
  expect(readdirSync(root)).toEqual([]);
});

test('existing files stay, and an empty repository is accepted', () => {
  mkdirSync(join(root, 'used'));
  writeFileSync(join(root, 'used', 'README.md'), 'existing');
  expect(() => createPassPackage(join(root, 'used'))).toThrow('is not an empty directory');
  expect(readFileSync(join(root, 'used', 'README.md'), 'utf8')).toBe('existing');

  mkdirSync(join(root, 'cloned', '.git'), { recursive: true });
  createPassPackage(join(root, 'cloned'));
  expect(existsSync(join(root, 'cloned', 'package.json'))).toBe(true);
});

test('the command prints the next steps with the directory quoted', async () => {
  const log = jest.spyOn(console, 'log').mockImplementation();
  expect(await runCreateCommand([join(root, 'my projects', 'clamp')])).toBe(0);
  expect(log.mock.calls.join('\n')).toContain(`cd '${join(root, 'my projects', 'clamp')}'`);
});

test.each([
  [['a', 'b'], 'expected one DIRECTORY'],
  [['--scop', 'a'], "Unknown option '--scop'"],
])('the arguments %j give status 2', async (args, message) => {
  const logError = jest.spyOn(console, 'error').mockImplementation();
  expect(await runCreateCommand(args)).toBe(2);
  expect(logError).toHaveBeenCalledWith(expect.stringContaining(message));
});
