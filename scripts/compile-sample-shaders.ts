// Regenerates the binaries in packages/testing/shaders. Usage: npx tsx scripts/compile-sample-shaders.ts
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileGlslFile, installDependencies, REPOSITORY_ROOT } from '../conformance/support/index.ts';

const directory = join(REPOSITORY_ROOT, 'packages', 'testing', 'shaders');

installDependencies();
for (const fileName of readdirSync(directory).filter((name) => !name.endsWith('.spv'))) {
  const path = join(directory, fileName);
  writeFileSync(`${path}.spv`, compileGlslFile(path, { debug: '-g' }));
}
