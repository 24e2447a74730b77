// Usage: node playground/build.js [--serve] [OUTPUT_DIRECTORY]
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build, context } from 'esbuild';

const directory = fileURLToPath(new URL('.', import.meta.url));
const { values, positionals } = parseArgs({ options: { serve: { type: 'boolean' } }, allowPositionals: true });
const outputDirectory = resolve(positionals[0] ?? join(directory, '../site/playground'));

const options = {
  absWorkingDir: directory,
  entryPoints: { index: 'src/index.html', main: 'src/main.tsx', style: 'src/style.css', worker: 'src/worker/main.ts' },
  outdir: outputDirectory,
  loader: { '.html': 'copy', '.wgsl': 'text' },
  bundle: true,
  format: 'esm',
  target: 'es2023',
  minify: !values.serve,
  metafile: true,
  logLevel: values.serve ? 'info' : 'warning',
};

/** Returns the licence texts of the npm packages among `inputPaths`, which must accompany their code. */
function collectLicenses(inputPaths) {
  const roots = inputPaths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const texts = [...new Set(roots)].sort().map((root) => {
    const packageDirectory = resolve(directory, root);
    const fileName = readdirSync(packageDirectory).find((name) => /^licen[cs]e/i.test(name));
    if (!fileName) throw new Error(`${packageDirectory} has no licence file`);
    return `${root.split('node_modules/').at(-1)}\n\n${readFileSync(join(packageDirectory, fileName), 'utf8')}`;
  });
  return texts.join(`\n${'-'.repeat(80)}\n\n`);
}

if (values.serve) {
  await (await context({ ...options, write: false })).serve({ host: '127.0.0.1' });
} else {
  const { metafile } = await build(options);
  writeFileSync(join(outputDirectory, 'licenses.txt'), collectLicenses(Object.keys(metafile.inputs)));
}
