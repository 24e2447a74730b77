const shared = {
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', transform: { useDefineForClassFields: false } } }],
  },
  moduleNameMapper: { '^@fenceline/([^/]+)$': '<rootDir>/packages/$1/src/index.ts' },
  modulePathIgnorePatterns: ['<rootDir>/.build', '<rootDir>/.cache', '/dist/'],
  // Global lookups through the sandbox are over 100 times slower than local ones.
  sandboxInjectedGlobals: ['Math', 'Array', 'Map', 'Set', 'Number', 'BigInt', 'Uint32Array', 'Int32Array'],
};

export default {
  testTimeout: 300_000,
  maxWorkers: '100%',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{packages/*,playground}/test/**/*.test.ts'] },
    {
      ...shared,
      displayName: 'conformance',
      testMatch: ['<rootDir>/conformance/**/*.test.ts'],
      globalSetup: '<rootDir>/conformance/support/global-setup.ts',
    },
  ],
};
