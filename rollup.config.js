import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { dts } from 'rollup-plugin-dts';

/** Chains the compiler's source maps, so that the published ones point at the TypeScript source. */
const loadSourceMaps = {
  name: 'load-source-maps',
  load: (path) => ({ code: readFileSync(path, 'utf8'), map: readFileSync(`${path}.map`, 'utf8') }),
};

const isDependency = (specifier) => !specifier.startsWith('.') && !isAbsolute(specifier);

/** The command is a separate bundle that holds all of its packages, so that it starts quickly. */
const bundleCommand = {
  name: 'bundle-command',
  closeBundle: () => void execFileSync(process.execPath, ['packages/cli/scripts/bundle.js'], { stdio: 'inherit' }),
};

/** npm packs only the licence file in a package's own directory. */
function copyLicense(name) {
  return { name: 'copy-license', closeBundle: () => copyFileSync('LICENSE', `packages/${name}/LICENSE`) };
}

function configureLibrary(name) {
  const input = `./.build/packages/${name}/src/index`;
  const output = `packages/${name}/dist/index`;
  return [
    {
      input: `${input}.js`,
      external: isDependency,
      plugins: [loadSourceMaps, copyLicense(name), name === 'cli' && bundleCommand],
      output: [
        { file: `${output}.js`, format: 'es', sourcemap: true },
        { file: `${output}.cjs`, format: 'cjs', sourcemap: true, exports: 'named', interop: 'auto' },
      ],
    },
    {
      input: `${input}.d.ts`,
      external: isDependency,
      plugins: [dts()],
      output: [{ file: `${output}.d.ts` }, { file: `${output}.d.cts` }],
    },
  ];
}

// PACKAGES=ir,spirv rebuilds only those packages.
const packageNames = process.env.PACKAGES?.split(',') ?? readdirSync('packages');

export default packageNames.flatMap(configureLibrary);
