// Runs a workload on Dawn, optionally under the device wrapper, and prints its outputs and the reports as JSON.
// Usage: node run.js WORKLOAD ENGINES_DIRECTORY DAWN_DIRECTORY [WRAPPER_MODULE]
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [workloadName, enginesDirectory, dawnDirectory, wrapperPath] = process.argv.slice(2);
const importPath = (...parts) => import(pathToFileURL(join(...parts)).href);

const { create, globals } = await importPath(dawnDirectory, 'node_modules/webgpu/index.js');
const gpu = create(['backend=vulkan']);
Object.assign(globalThis, globals, { self: globalThis, requestAnimationFrame: () => 0, cancelAnimationFrame: () => 0 });
Object.defineProperty(globalThis, 'navigator', { value: { gpu, userAgent: '' } });

const errors = [];
let checker;

async function attachDevice(device) {
  device.addEventListener('uncapturederror', ({ error }) => errors.push(error.message));
  if (!wrapperPath) return;
  const { wrapDevice } = await importPath(wrapperPath);
  const onError = (error) => errors.push(error.stack);
  checker = wrapDevice(device, { optimize: true, onReport: () => undefined, onError, timeout: 60_000 });
}

const { runWorkload } = await import(`./${workloadName}.js`);
const outputs = await runWorkload({
  attachDevice,
  requireEngine: createRequire(join(enginesDirectory, 'package.json')),
  importEngine: (path) => importPath(enginesDirectory, 'node_modules', path),
});
const result = { outputs, errors, reports: checker?.flush(), skippedCount: checker?.skippedCount };
// Dawn keeps the event loop alive.
process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit(0));
