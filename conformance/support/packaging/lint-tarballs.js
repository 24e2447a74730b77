// Prints, as JSON, the problems that publint and Are The Types Wrong find in each tarball.
// Both are ES modules that Jest cannot load. Usage: node lint-tarballs.js TARBALL...
import { readFileSync } from 'node:fs';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';

const problemsByPackage = {};
for (const path of process.argv.slice(2)) {
  const bytes = new Uint8Array(readFileSync(path));
  const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, level: 'suggestion' });
  const { types, problems = [] } = await checkPackage(createPackageFromTarballData(bytes));
  problemsByPackage[pkg.name] = [
    ...messages.map((message) => formatMessage(message, pkg, { color: false })),
    ...problems.map((problem) => JSON.stringify(problem)),
    ...(types ? [] : ['The package has no types.']),
  ];
}
console.log(JSON.stringify(problemsByPackage));
