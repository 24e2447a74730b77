import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { InputError } from '@fenceline/ir';
import { readSpirv } from '@fenceline/spirv';
import type { Defines } from '../../config.ts';
import type { Shader } from '../format.ts';
import { listSourceFiles, renameSourceFiles } from './debug-info.ts';
import { createMirror, getMirrorPath } from './mirror.ts';

/** One compilation. */
export interface CompileRequest {
  readonly file: string;
  /** The stage as glslang names it, such as `comp`. */
  readonly stage: string;
  /** The default is `vulkan1.1`, or `vulkan1.3` for a shader that needs a later SPIR-V version. */
  readonly targetEnv: string | undefined;
  readonly includeDirectories: readonly string[];
  readonly defines: Defines;
  /** Contents, by path, to use in place of those on the disk. */
  readonly replacedFiles: ReadonlyMap<string, Uint8Array>;
}

const PROGRAM_NAMES = ['glslang', 'glslangValidator'];
const TIMEOUT_SECONDS = 120;
/** Line information, and the relaxed rules and automatic bindings under which OpenGL source compiles for Vulkan. */
const FIXED_ARGUMENTS = ['-V', '-g', '-R', '--auto-map-bindings', '--auto-map-locations', '--error-column', '--quiet'];
const INCLUDE_PREAMBLE = '-P#extension GL_GOOGLE_include_directive : enable\n';
const NEEDS_LATER_VERSION = /not supported for current targeted SPIR-V version|requires (at least )?SPIR-V 1\.[4-6]/i;
/** The token is the first byte of a byte order mark. */
const BYTE_ORDER_MARK_ERROR = /:1:1: '\ufffd' : unexpected token/;

/** Returns the log of a compilation that fails, and otherwise `undefined`. */
function runGlslang(args: readonly string[], cwd: string | undefined): string | undefined {
  for (const program of PROGRAM_NAMES) {
    const result = spawnSync(program, args, {
      cwd,
      encoding: 'utf8',
      timeout: TIMEOUT_SECONDS * 1000,
      maxBuffer: 2 ** 26,
    });
    const code = (result.error as NodeJS.ErrnoException | undefined)?.code;
    if (code === 'ENOENT') continue;
    if (code === 'ETIMEDOUT') throw new InputError(`${program} exceeded the timeout of ${TIMEOUT_SECONDS} seconds`);
    if (result.error || result.signal) throw new InputError(`${program} failed: ${code ?? result.signal}`);
    return result.status === 0 ? undefined : result.stdout + result.stderr;
  }
  throw new InputError('GLSL input needs glslang on PATH: install it from the Vulkan SDK, conda-forge or your system');
}

/** Converts the first error of `log`. Those after it are mostly its consequences. */
function parseLog(log: string, getUserPath: (path: string) => string): InputError {
  const message = /^(?:ERROR|Error):? (.*)$/m.exec(log)?.[1]?.trim() ?? `glslang failed: ${log.trim()}`;
  const match = /^(.+?):(\d+):(?:(\d+):)? (?:'' : +)?(.*)$/.exec(message);
  if (!match) return new InputError(message);
  const location = { file: getUserPath(match[1]!), line: Number(match[2]), column: Number(match[3] ?? 0) };
  return new InputError(match[4]!.replace(/^('.*?') : +/, '$1: '), location);
}

function compileInDirectory(request: CompileRequest, temporaryDirectory: string, usesMirror: boolean): Shader {
  const { file, stage, targetEnv, includeDirectories, defines, replacedFiles } = request;
  const root = join(temporaryDirectory, 'mirror');
  if (usesMirror) createMirror(root, file, includeDirectories, replacedFiles);
  const getArgumentPath = (path: string): string =>
    isAbsolute(path) ? (usesMirror ? getMirrorPath(root, path) : path) : path.replace(/^-/, './-');
  const getUserPath = (path: string): string => {
    const userPath = normalize(path.startsWith(root) ? path.slice(root.length) : path);
    return resolve(userPath) === resolve(file) ? file : userPath;
  };
  const outputPath = join(temporaryDirectory, 'shader.spv');
  const args = [
    ...FIXED_ARGUMENTS,
    INCLUDE_PREAMBLE,
    ...['-S', stage, '--target-env', targetEnv ?? 'vulkan1.1', '-o', outputPath],
    ...includeDirectories.map((directory) => `-I${getArgumentPath(directory)}`),
    ...Object.entries(defines).flatMap(([name, value]) =>
      value === false ? [] : `-D${name}=${value === true ? 1 : value}`,
    ),
    getArgumentPath(file),
  ];
  const log = runGlslang(args, usesMirror ? getMirrorPath(root, '.') : undefined);
  if (log !== undefined) {
    if (!usesMirror && BYTE_ORDER_MARK_ERROR.test(log)) return compileInDirectory(request, temporaryDirectory, true);
    if (targetEnv || !NEEDS_LATER_VERSION.test(log)) throw parseLog(log, getUserPath);
    return compileInDirectory({ ...request, targetEnv: 'vulkan1.3' }, temporaryDirectory, usesMirror);
  }
  const module = readSpirv(readFileSync(outputPath));
  renameSourceFiles(module, getUserPath);
  return { module, includedFiles: [...new Set(listSourceFiles(module))].filter((name) => name !== file) };
}

/** Compiles GLSL with the glslang on `PATH`. Locations and errors name the files as the user does. */
export function compileGlsl(request: CompileRequest): Shader {
  const temporaryDirectory = mkdtempSync(join(tmpdir(), 'fenceline-'));
  try {
    return compileInDirectory(request, temporaryDirectory, request.replacedFiles.size > 0);
  } finally {
    rmSync(temporaryDirectory, { recursive: true, force: true });
  }
}
