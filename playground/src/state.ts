import { createWgslInput, MAX_INPUT_SIZE, type ShaderInput } from './input.ts';

export const TAB_NAMES = ['accesses', 'barriers', 'passes', 'graph', 'cost'] as const;
export type TabName = (typeof TAB_NAMES)[number];

export const PIPELINE_NAMES = ['all', 'barriers', 'cleanup'] as const;
export type PipelineName = (typeof PIPELINE_NAMES)[number];

/** What a link shares. */
export interface PlaygroundState {
  readonly input: ShaderInput;
  readonly tab: TabName;
  readonly pipeline: PipelineName;
  /** The target whose instructions are listed. */
  readonly target: string;
}

export const DEFAULT_SETTINGS = { tab: 'accesses', pipeline: 'all', target: 'intel-tgl' } as const;

/** Chromium refuses a URL of twice this length. */
const MAX_FRAGMENT_LENGTH = 1 << 20;

function encodeBase64Url(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  return btoa(binary).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function decodeBase64Url(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (character) => character.charCodeAt(0));
}

/** Pipes `bytes` through `transform`, and stops as soon as the output exceeds the limit. */
async function transformBytes(bytes: Uint8Array, transform: GenericTransformStream): Promise<Uint8Array> {
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_INPUT_SIZE) throw new RangeError(`the shader exceeds ${MAX_INPUT_SIZE} bytes`);
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes.slice()]).stream().pipeThrough(transform).pipeThrough(limiter);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Returns the URL fragment for `state`, without the `#`. Throws if it is too long for a URL. */
export async function encodeState({ input, ...settings }: PlaygroundState): Promise<string> {
  const bytes = input.kind === 'wgsl' ? new TextEncoder().encode(input.source) : input.bytes;
  const content = encodeBase64Url(await transformBytes(bytes, new CompressionStream('deflate')));
  if (content.length > MAX_FRAGMENT_LENGTH) {
    throw new RangeError(`the link needs ${content.length} characters, and the limit is ${MAX_FRAGMENT_LENGTH}`);
  }
  return new URLSearchParams({ ...settings, name: input.name, [input.kind]: content }).toString();
}

/** The inverse of {@link encodeState}. A missing or unknown setting has its default. */
export async function decodeState(fragment: string): Promise<PlaygroundState> {
  const fields = new URLSearchParams(fragment);
  const kind = fields.has('spirv') ? 'spirv' : 'wgsl';
  const name = fields.get('name') ?? 'shader';
  let input: ShaderInput;
  try {
    const bytes = await transformBytes(decodeBase64Url(fields.get(kind) ?? ''), new DecompressionStream('deflate'));
    input = kind === 'spirv' ? { kind, name, bytes } : createWgslInput(name, new TextDecoder().decode(bytes));
  } catch {
    throw new Error(`the link is truncated or corrupt, or its shader exceeds ${MAX_INPUT_SIZE} bytes`);
  }
  return {
    input,
    tab: TAB_NAMES.find((tab) => tab === fields.get('tab')) ?? DEFAULT_SETTINGS.tab,
    pipeline: PIPELINE_NAMES.find((pipeline) => pipeline === fields.get('pipeline')) ?? DEFAULT_SETTINGS.pipeline,
    target: fields.get('target') ?? DEFAULT_SETTINGS.target,
  };
}
