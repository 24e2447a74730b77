import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { EXAMPLES } from './examples.ts';
import { Header } from './header.tsx';
import { readInputFile } from './input.ts';
import { decodeState, DEFAULT_SETTINGS, encodeState, type PlaygroundState } from './state.ts';
import { useFileDrop } from './use-file-drop.ts';
import { Workspace } from './workspace.tsx';

/** In milliseconds. */
const URL_UPDATE_DELAY = 500;
const MESSAGE_DURATION = 6000;

const DEFAULT_STATE: PlaygroundState = { ...DEFAULT_SETTINGS, input: EXAMPLES[0]!.input };

/** Puts `state` in the URL, so that a reload restores it. If that throws, the URL holds no earlier state either. */
async function updateUrl(state: PlaygroundState): Promise<void> {
  let fragment = '';
  try {
    fragment = await encodeState(state);
  } finally {
    history.replaceState(null, '', `#${fragment}`);
  }
}

/** Owns the state, and keeps it and the URL in step. */
export function App(): JSX.Element | null {
  const [state, setState] = useState(location.hash.length > 1 ? undefined : DEFAULT_STATE);
  const [message, setMessage] = useState('');
  const updateState = (change: Partial<PlaygroundState>): void =>
    setState((current = DEFAULT_STATE) => ({ ...current, ...change }));
  const editSource = (source: string): void =>
    setState((current = DEFAULT_STATE) => ({ ...current, input: { kind: 'wgsl', name: current.input.name, source } }));
  const createErrorHandler = (action: string) => (error: Error) => setMessage(`Cannot ${action}: ${error.message}.`);

  const loadShader = (change: Partial<PlaygroundState>): void => {
    // The browser's Back button then restores the previous shader.
    history.pushState(null, '', location.href);
    updateState(change);
  };
  const openFile = (file: File): unknown =>
    readInputFile(file).then((input) => loadShader({ input }), createErrorHandler('open the file'));
  const isDragging = useFileDrop(openFile);

  const copyLink = async (current: PlaygroundState): Promise<void> => {
    await updateUrl(current);
    try {
      await navigator.clipboard.writeText(location.href);
      setMessage('Link copied. It contains the shader; nothing is uploaded.');
    } catch {
      setMessage('The clipboard is unavailable. The link is in the address bar.');
    }
  };

  useEffect(() => {
    const loadUrl = (): void => {
      if (location.hash.length <= 1) return setState(DEFAULT_STATE);
      decodeState(location.hash.slice(1)).then(setState, (error: Error) => {
        createErrorHandler('open the link')(error);
        setState((current) => current ?? DEFAULT_STATE);
      });
    };
    loadUrl();
    addEventListener('hashchange', loadUrl);
    return () => removeEventListener('hashchange', loadUrl);
  }, []);

  useEffect(() => {
    if (!state || state === DEFAULT_STATE) return;
    // A shader that is too large for a link is an error only when a link is requested.
    const timer = setTimeout(() => updateUrl(state).catch(() => undefined), URL_UPDATE_DELAY);
    return () => clearTimeout(timer);
  }, [state]);

  useEffect(() => {
    const timer = setTimeout(() => setMessage(''), MESSAGE_DURATION);
    return () => clearTimeout(timer);
  }, [message]);

  if (!state) return null;
  return (
    <>
      <Header
        input={state.input}
        onSelectExample={({ input, tab }) => loadShader({ input, tab })}
        onOpenFile={openFile}
        onShare={() => copyLink(state).catch(createErrorHandler('share the shader'))}
      />
      <Workspace state={state} onChange={updateState} onEdit={editSource} onError={setMessage} />
      <p class="message" role="alert">
        {message}
      </p>
      {isDragging && <div class="drop-target">Drop a WGSL or SPIR-V file</div>}
    </>
  );
}
