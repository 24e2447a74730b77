import type { EditorView } from '@codemirror/view';
import type { SourceLocation } from '@fenceline/ir';
import type { JSX } from 'preact';
import { useCallback, useRef, useState } from 'preact/hooks';
import { Editor, selectLocation } from './editor/editor.tsx';
import { AccessesPanel } from './panels/accesses.tsx';
import { BarriersPanel } from './panels/barriers.tsx';
import { SelectLocationContext } from './panels/common.tsx';
import { CostPanel } from './panels/cost.tsx';
import { Findings } from './panels/findings.tsx';
import { GraphPanel } from './panels/graph.tsx';
import { PassesPanel } from './panels/passes.tsx';
import type { PlaygroundState, TabName } from './state.ts';
import { Tabs } from './tabs.tsx';
import { useTask } from './use-task.ts';

interface WorkspaceProps {
  readonly state: PlaygroundState;
  readonly onChange: (change: Partial<PlaygroundState>) => void;
  readonly onEdit: (source: string) => void;
  readonly onError: (message: string) => void;
}

/** The editor with the findings, and the tabs. */
export function Workspace({ state, onChange, onEdit, onError }: WorkspaceProps): JSX.Element {
  const { input, tab, pipeline, target } = state;
  const viewRef = useRef<EditorView>(null);
  const showLocation = useCallback(
    (location: Partial<SourceLocation>) => selectLocation(viewRef.current!, location),
    [],
  );
  const check = useTask('checkShader', [input]);
  const barriers = useTask('optimizeBarriers', [input]);
  const listing = useTask('listSpirv', input.kind === 'spirv' ? [input] : undefined);
  const text = input.kind === 'wgsl' ? input.source : (!listing.isStale && listing.value) || '';

  const [findingIndex, setFindingIndex] = useState(0);
  const finding = check.value?.findings[findingIndex] ?? check.value?.findings[0];
  const showAccesses = (index: number): void => {
    setFindingIndex(index);
    onChange({ tab: 'accesses' });
    document.getElementById('tab-accesses')!.focus();
  };

  const applySource = (source: string): void => {
    onEdit(source);
    // The button disappears, so it cannot keep the focus.
    viewRef.current!.focus();
  };

  const panels: Record<TabName, JSX.Element> = {
    accesses: <AccessesPanel input={input} check={check} finding={finding} />,
    barriers: <BarriersPanel input={input} barriers={barriers} onApply={applySource} onError={onError} />,
    passes: <PassesPanel input={input} pipeline={pipeline} onSelectPipeline={(name) => onChange({ pipeline: name })} />,
    graph: <GraphPanel input={input} />,
    cost: <CostPanel input={input} target={target} onSelectTarget={(name) => onChange({ target: name })} />,
  };
  return (
    <SelectLocationContext.Provider value={showLocation}>
      <main>
        <section class="source" aria-label="Shader">
          <p class="file-name">
            <code>{input.name}</code>
            <span class="note">
              {input.kind === 'wgsl' ? 'Edit, or drop a WGSL or SPIR-V file' : 'SPIR-V, read-only'}
            </span>
          </p>
          <Editor kind={input.kind} text={text} check={check} barriers={barriers} viewRef={viewRef} onEdit={onEdit} />
          <Findings
            input={input}
            onApply={applySource}
            check={check}
            selectedFinding={tab === 'accesses' ? finding : undefined}
            onShowAccesses={showAccesses}
          />
        </section>
        <Tabs selectedTab={tab} onSelect={(name) => onChange({ tab: name })}>
          {panels[tab]}
        </Tabs>
      </main>
    </SelectLocationContext.Provider>
  );
}
