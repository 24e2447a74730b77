// CommonJS, because starting the ES module loader takes longer than optimising a small shader.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const BUNDLE_PATH = join(__dirname, '..', 'dist', 'bundle.js');

/** Loading bytecode takes time too, so each command has its own cache, and a second one with the WGSL front end. */
function getCodeCachePath(args) {
  const commandName = /^[a-z]+$/.exec(args[0] ?? '')?.[0] ?? 'opt';
  const suffix = args.some((argument) => argument.endsWith('.wgsl')) ? '-wgsl' : '';
  return join(__dirname, '..', 'dist', 'code-cache', `${commandName}${suffix}.bin`);
}

function readCodeCache(path) {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Evaluates the bundle for the command line `args`. V8 ignores a code cache that another Node version made. */
exports.loadBundle = (args, filename = BUNDLE_PATH) => {
  const codeCachePath = getCodeCachePath(args);
  const script = new Script(readFileSync(BUNDLE_PATH, 'latin1'), {
    filename,
    cachedData: readCodeCache(codeCachePath),
  });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, require, __filename, __dirname);
  return { ...bundle.exports, script, codeCachePath };
};
