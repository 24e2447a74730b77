import { builtinModules } from 'node:module';
import eslint from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each layer may import from itself and from the layers before it. The other tools may import anything. */
const LAYERS = [
  ['ir'],
  ['analysis'],
  ['spirv', 'wgsl'],
  ['pass-*'],
  ['sim', 'check'],
  ['backend-*', 'presets', 'graph'],
  ['webgpu'],
];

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
  LAYERS.map(restrictLayer),
);
