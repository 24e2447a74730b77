import { InputError } from '@fenceline/ir';
import type { Triple } from '@fenceline/sim';
import { isCount, isObject, isOptionalList } from './json-validation.ts';
import type { CheckOptions, ResourceSize } from './types.ts';

/** A buffer or a texture of a real dispatch. */
export interface CapturedResource extends ResourceSize {
  /** The words of a buffer, without trailing zeros. They are absent if the host does not know them. */
  readonly data?: readonly number[];
}

/** A dispatch that an application has made. It is plain JSON. */
export interface CapturedDispatch {
  /** The name of the entry point. */
  readonly entryPoint?: string;
  /** The values of the overrides. */
  readonly overrides?: Readonly<Record<string, number | boolean>>;
  /** The number of workgroups. It is absent if a shader has computed it. */
  readonly workgroupCount?: Triple;
  /** The bound resources. */
  readonly resources?: readonly CapturedResource[];
}

const VERSION = 1;
const PREFIX = '// fenceline-dispatch ';
const DEFAULT_MAX_WORKGROUP_COUNT = 64;

/** Returns the WGSL `source` with `dispatch` in a last comment, which makes it the dispatch that checks use. */
export function appendDispatchComment(source: string, dispatch: CapturedDispatch): string {
  // JSON leaves these characters as they are, and they would end the comment.
  const json = JSON.stringify({ version: VERSION, ...dispatch }).replace(/[\u0085\u2028\u2029]/g, '?');
  return `${source}\n${PREFIX}${json}\n`;
}

const isOptionalTriple = (value: unknown): boolean =>
  value === undefined || (isOptionalList(value, isCount) && (value as number[]).length === 3);

function isResource(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { set = 0, binding, size = 0, extent, data } = value;
  return [set, binding, size].every(isCount) && isOptionalTriple(extent) && isOptionalList(data, Number.isInteger);
}

function parseDispatch(json: string): CapturedDispatch {
  const dispatch: unknown = JSON.parse(json);
  if (!isObject(dispatch) || dispatch.version !== VERSION) throw new Error(`"version" must be ${VERSION}`);
  const { entryPoint = '', overrides = {}, workgroupCount, resources } = dispatch;
  const validity = {
    entryPoint: typeof entryPoint === 'string',
    overrides:
      isObject(overrides) && Object.values(overrides).every((value) => /^(number|boolean)$/.test(typeof value)),
    workgroupCount: isOptionalTriple(workgroupCount) && !(workgroupCount as Triple | undefined)?.includes(0),
    resources: isOptionalList(resources, isResource),
  };
  for (const [key, isValid] of Object.entries(validity)) if (!isValid) throw new Error(`"${key}" has an invalid value`);
  return dispatch;
}

function applyDispatch<Options extends CheckOptions>(options: Options, dispatch: CapturedDispatch): Options {
  const { entryPoint, overrides, workgroupCount, resources = [] } = dispatch;
  const known = resources.flatMap(({ set, binding, size, data }) =>
    data ? { bindings: [{ set, binding }], size, data } : [],
  );
  return {
    ...options,
    entryPoint: options.entryPoint ?? entryPoint,
    specialization: { ...overrides, ...options.specialization },
    workgroupCount: options.workgroupCount ?? workgroupCount,
    maxWorkgroupCount: options.maxWorkgroupCount ?? DEFAULT_MAX_WORKGROUP_COUNT,
    buffers: options.buffers ?? known,
    resourceSizes: options.resourceSizes ?? resources,
  };
}

/** Returns the options for each dispatch comment of `source`, or `options` alone if it has none. */
export function listDispatchOptions<Options extends CheckOptions & { fileName?: string }>(
  source: string,
  options: Options,
): Options[] {
  if (!source.includes(PREFIX)) return [options];
  const list = source.split('\n').flatMap((text, index) => {
    if (!text.startsWith(PREFIX)) return [];
    try {
      return applyDispatch(options, parseDispatch(text.slice(PREFIX.length)));
    } catch (error) {
      const location = { file: options.fileName ?? 'input.wgsl', line: index + 1, column: 1 };
      throw new InputError(`the dispatch comment is invalid: ${(error as Error).message}`, location);
    }
  });
  return list.length > 0 ? list : [options];
}
