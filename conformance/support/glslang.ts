import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { GLSL_STAGES, type GlslStage, type VulkanEnvironment, compileInProcess } from './glslang-library.ts';
import { TOOL_PACKAGES } from './install.ts';
import { CACHE_DIRECTORY, getToolPath } from './paths.ts';
import { runProgram, withTemporaryDirectory } from './process.ts';

/** Options of `compileGlsl`. */
export interface CompileOptions {
  /** The default is the extension of `fileName`, or else `comp`. */
  stage?: GlslStage;
  /** The default is `vulkan1.1`. */
  targetEnv?: VulkanEnvironment;
  /** Emits `OpLine` (`-g`) or non-semantic debug information (`-gVS`). */
  debug?: '-g' | '-gVS';
  /** The file name that debug information records. The default is `shader.STAGE`. */
  fileName?: string;
  /** Further command-line arguments of glslang, such as `-DSIZE=64`. */
  args?: readonly string[];
}

function compileWithProgram(source: string, fileName: string, args: string[]): Uint8Array {
  return withTemporaryDirectory((directory) => {
    writeFileSync(join(directory, fileName), source);
    runProgram(getToolPath('glslang'), ['-V', ...args, '-o', 'output.spv', fileName], { cwd: directory });
    return new Uint8Array(readFileSync(join(directory, 'output.spv')));
  });
}

function readThroughCache(key: unknown, compile: () => Uint8Array): Uint8Array {
  const hash = createHash('sha256').update(JSON.stringify(key)).digest('hex');
  const path = join(CACHE_DIRECTORY, 'glsl', `${hash}.spv`);
  if (existsSync(path)) return new Uint8Array(readFileSync(path));
  const bytes = compile();
  // The rename is atomic, so a concurrent test process never reads a partial file.
  const temporaryPath = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporaryPath, bytes);
  renameSync(temporaryPath, path);
  return bytes;
}

/**
 * Compiles GLSL to unoptimised SPIR-V, or throws with glslang's log. Results are cached on disk by content, so `source`
 * must not include other files. Without `debug` and `args` no process is started, and a shader takes milliseconds.
 */
export function compileGlsl(source: string, options: CompileOptions = {}): Uint8Array {
  const extension = extname(options.fileName ?? '').slice(1);
  const stage = options.stage ?? GLSL_STAGES.find((name) => name === extension) ?? 'comp';
  const targetEnv = options.targetEnv ?? 'vulkan1.1';
  const fileName = basename(options.fileName ?? `shader.${stage}`);
  const args = [...(options.debug ? [options.debug] : []), ...(options.args ?? [])];
  return readThroughCache([TOOL_PACKAGES, source, stage, targetEnv, fileName, args], () =>
    args.length === 0
      ? compileInProcess(source, stage, targetEnv)
      : compileWithProgram(source, fileName, ['-S', stage, '--target-env', targetEnv, ...args]),
  );
}

/** Compiles a GLSL file with `compileGlsl`. Its extension gives the stage. */
export function compileGlslFile(path: string, options: CompileOptions = {}): Uint8Array {
  return compileGlsl(readFileSync(path, 'utf8'), { fileName: path, ...options });
}
