// CommonJS, because starting the ES module loader takes longer than optimising a small shader.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const BUNDLE_PATH = join(__dirname, '..', 'dist', 'fenceline.cjs');
const CODE_CACHE_PATH = join(__dirname, '..', 'dist', 'fenceline.cache');

function readCodeCache() {
  try {
    return readFileSync(CODE_CACHE_PATH);
  } catch {
    return undefined;
  }
}

/** Evaluates the bundled command. V8 ignores a code cache that another Node version made. */
exports.loadBundle = () => {
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(BUNDLE_PATH, 'latin1')}\n})`;
  const script = new Script(source, { filename: BUNDLE_PATH, cachedData: readCodeCache() });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, require, __filename, __dirname);
  return { ...bundle.exports, script, codeCachePath: CODE_CACHE_PATH };
};
