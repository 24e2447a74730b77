import { existsSync, readdirSync } from 'node:fs';
import { builtinModules } from 'node:module';
import eslint from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each layer may import from itself and from the layers before it. */
const LAYERS = [
  ['ir'],
  ['analysis'],
  ['spirv', 'wgsl'],
  ['pass-*'],
  ['sim', 'check'],
  ['backend-*', 'presets', 'graph'],
  ['webgpu'],
];

/** The packages that may import any other, and Node's modules. */
const NODE_TOOLS = ['cli', 'create-pass', 'testing', 'unplugin'];

const PACKAGE_DIRECTORY = `${import.meta.dirname}/packages`;
const PACKAGES = readdirSync(PACKAGE_DIRECTORY).filter((name) => existsSync(`${PACKAGE_DIRECTORY}/${name}/src`));

for (const name of PACKAGES) {
  const isMatch = (pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern);
  if (![...LAYERS.flat(), ...NODE_TOOLS].some(isMatch)) throw new Error(`Add ${name} to LAYERS or to NODE_TOOLS.`);
}

/** A cycle between packages passes through their entry files, so it is also a cycle between files. */
const forbidCycles = {
  files: ['packages/*/src/**/*.ts', 'playground/src/**/*.{ts,tsx}'],
  plugins: { 'import-x': importX },
  settings: {
    'import-x/extensions': ['.ts', '.tsx'],
    'import-x/resolver-next': [
      createNodeResolver({
        alias: Object.fromEntries(
          PACKAGES.map((name) => [`@fenceline/${name}`, [`${PACKAGE_DIRECTORY}/${name}/src/index.ts`]]),
        ),
      }),
    ],
    'import-x/ignore': ['node_modules'],
  },
  rules: {
    // A lazy `import()` runs after its importer has loaded, so it cannot see an uninitialised binding.
    'import-x/no-cycle': ['error', { allowUnsafeDynamicCyclicDependency: true }],
    // `import { type A }` still loads its module, which the cycle rule does not count.
    '@typescript-eslint/no-import-type-side-effects': 'error',
  },
};

function restrictLayer(layer, layerIndex) {
  // Passes are built from what every plugin can use, so they do not see the formats.
  const allowed = layer.includes('pass-*') ? ['ir', 'analysis', 'pass-*'] : LAYERS.slice(0, layerIndex + 1).flat();
  const patterns = [
    {
      group: ['@fenceline/*', ...allowed.map((name) => `!@fenceline/${name}`)],
      message: `This layer may import only ${allowed.join(', ')}.`,
    },
    { regex: `^(node:.*|${builtinModules.join('|')})$`, message: 'Libraries must run in a browser.' },
    { regex: '/src/', message: 'Import another package by its name.' },
  ];
  return {
    files: layer.map((name) => `packages/${name}/src/**`),
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-globals': ['error', 'process', 'Buffer', 'require', '__dirname', 'console'],
    },
  };
}

export default defineConfig(
  globalIgnores(['**/dist', '.build', '.cache', 'site', 'coverage']),
  eslint.configs.recommended,
  typescript.configs.strict,
  typescript.configs.stylistic,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      // With noUncheckedIndexedAccess, `!` marks each index that is in bounds by construction.
      '@typescript-eslint/no-non-null-assertion': 'off',
      // Indexed loops are deliberate in code that runs once per operand.
      '@typescript-eslint/prefer-for-of': 'off',
    },
  },
  {
    files: [
      'packages/*/src/**/*.ts',
      'playground/src/**/*.{ts,tsx}',
      'bench/**/*.ts',
      'scripts/**/*.ts',
      'conformance/support/**/*.ts',
    ],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { files: ['packages/cli/bin/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  forbidCycles,
  LAYERS.map(restrictLayer),
);
