import { listSampleShaders } from '@fenceline/testing';
import { compileGlslFile, validateSpirv } from './support/index.ts';

// scripts/compile-sample-shaders.ts regenerates the binaries.
test.each(listSampleShaders())('the binary of the sample $name is valid and matches its source', ({ path, spirv }) => {
  expect(validateSpirv(spirv)).toBeUndefined();
  expect(spirv).toEqual(compileGlslFile(path, { debug: '-g' }));
});
