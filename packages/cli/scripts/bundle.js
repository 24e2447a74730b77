// Bundles the command from its TypeScript source into one function for `bin/load-bundle.js`, with V8 code caches.
// Usage: node packages/cli/scripts/bundle.js [PACKAGE_DIRECTORY]. The directory needs a copy of `bin`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const SOURCE_DIRECTORY = join(import.meta.dirname, '..');
const packageDirectory = resolve(process.argv[2] ?? SOURCE_DIRECTORY);
const outputDirectory = join(packageDirectory, 'dist');

/** Returns the licence texts of the third-party packages among the bundled files `inputs`. */
function collectLicenses(inputs) {
  const directories = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const sections = [...directories].sort().map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
    const file = readdirSync(directory).find((candidate) => /^licen[cs]e/i.test(candidate));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(directory, file), 'utf8') : ''}`;
  });
  return sections.join('\n\n');
}

/** Commander requires `node:child_process` for a feature that is unused here, and that costs a seventh of the start-up. */
const deferChildProcess = {
  name: 'defer-child-process',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
      /[/\\]commander[/\\]/.test(importer) ? { path, namespace: 'deferred' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_target, key) => require('${path}')[key] });`,
    }));
  },
};

mkdirSync(outputDirectory, { recursive: true });
// V8 checks only the length of the source, so it could accept the cache of an earlier bundle.
rmSync(join(outputDirectory, 'code-cache'), { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [join(SOURCE_DIRECTORY, 'src', 'main.ts')],
  outfile: join(outputDirectory, 'bundle.js'),
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // These load files of their own at run time.
  external: ['jiti', 'piscina'],
  // A module behind `import()` is evaluated on first use. A script with a code cache cannot call the real `import()`.
  supported: { 'dynamic-import': false },
  // Libraries pass this to `createRequire`, which also accepts a path.
  define: { 'import.meta.url': '__filename' },
  banner: { js: '(function (module, require, __filename, __dirname) {' },
  footer: { js: '})' },
  plugins: [deferChildProcess],
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
});
writeFileSync(join(outputDirectory, 'THIRD-PARTY-LICENSES.txt'), collectLicenses(Object.keys(metafile.inputs)));
execFileSync(process.execPath, [join(import.meta.dirname, 'create-code-cache.js'), packageDirectory], {
  stdio: 'pipe',
});
