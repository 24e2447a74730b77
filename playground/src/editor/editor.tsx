import { closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { type ChangeSpec, EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { CheckResult } from '@fenceline/check';
import type { SourceLocation } from '@fenceline/ir';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ShaderInput } from '../input.ts';
import type { TaskState } from '../use-task.ts';
import type { BarrierReport } from '../worker/barriers.ts';
import { barrierLabels, getRange, listDiagnostics, setExplanations } from './annotations.ts';
import { highlightStyle, listingLanguage, wgslLanguage } from './languages.ts';

interface EditorProps {
  readonly kind: ShaderInput['kind'];
  readonly text: string;
  readonly check: TaskState<CheckResult>;
  readonly barriers: TaskState<BarrierReport>;
  readonly viewRef: RefObject<EditorView | null>;
  readonly onEdit: (text: string) => void;
}

/** Tab is not bound, so that it moves the focus as everywhere else. */
function createExtensions(kind: ShaderInput['kind']): Extension {
  return [
    kind === 'wgsl' ? wgslLanguage : [listingLanguage, EditorState.readOnly.of(true)],
    EditorView.contentAttributes.of({ 'aria-label': kind === 'wgsl' ? 'WGSL source' : 'SPIR-V listing' }),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    [lintGutter(), lineNumbers(), barrierLabels, syntaxHighlighting(highlightStyle)],
    [history(), indentOnInput(), bracketMatching(), closeBrackets()],
  ];
}

/** Returns the one change that turns `before` into `after`, so that the cursor and the scroll position survive. */
function createReplacement(before: string, after: string): ChangeSpec {
  const commonLength = Math.min(before.length, after.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < commonLength && before[prefixLength] === after[prefixLength]) prefixLength++;
  while (prefixLength + suffixLength < commonLength && before.at(-1 - suffixLength) === after.at(-1 - suffixLength))
    suffixLength++;
  return {
    from: prefixLength,
    to: before.length - suffixLength,
    insert: after.slice(prefixLength, after.length - suffixLength),
  };
}

/** Selects `location` in `view`, and moves the focus there. */
export function selectLocation(view: EditorView, location: Partial<SourceLocation>): void {
  const { from, to } = getRange(view.state.doc, location);
  view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: 'nearest' }) });
  view.focus();
}

/** The shader's text. Until a stale result is replaced, its marks move with the edits. */
export function Editor({ kind, text, check, barriers, viewRef, onEdit }: EditorProps): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  const currentText = useRef(text);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      const editedText = docChanged ? state.doc.toString() : currentText.current;
      if (editedText !== currentText.current) onEdit((currentText.current = editedText));
    });
    currentText.current = text;
    const view = new EditorView({
      doc: text,
      extensions: [createExtensions(kind), listener],
      parent: containerRef.current!,
    });
    viewRef.current = view;
    return () => view.destroy();
  }, [kind]);

  useLayoutEffect(() => {
    if (text === currentText.current) return;
    currentText.current = text;
    const view = viewRef.current!;
    const changes = createReplacement(view.state.doc.toString(), text);
    view.dispatch({ changes, annotations: isolateHistory.of('full'), effects: setExplanations.of([]) });
    view.dispatch(setDiagnostics(view.state, []));
  }, [text]);

  useLayoutEffect(() => {
    const view = viewRef.current!;
    if (!check.isStale) view.dispatch(setDiagnostics(view.state, listDiagnostics(view.state.doc, check)));
  }, [check.isStale, check.value, check.error, text]);

  useLayoutEffect(() => {
    if (!barriers.isStale)
      viewRef.current!.dispatch({ effects: setExplanations.of(barriers.value?.explanations ?? []) });
  }, [barriers.isStale, barriers.value, text]);

  return <div class="editor" ref={containerRef} />;
}
