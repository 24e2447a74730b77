import type { JSX } from 'preact';
import type { ShaderInput } from '../input.ts';
import { runTask, type TaskState } from '../use-task.ts';
import type { BarrierReport } from '../worker/barriers.ts';
import { DiffView, downloadFile, LocationLink, TaskView } from './common.tsx';

interface BarriersPanelProps {
  readonly input: ShaderInput;
  readonly barriers: TaskState<BarrierReport>;
  readonly onApply: (source: string) => void;
  readonly onError: (message: string) => void;
}

/** Why each barrier stays or goes, and the optimised shader. */
export function BarriersPanel({ input, barriers, onApply, onError }: BarriersPanelProps): JSX.Element {
  const downloadShader = async (text: string): Promise<void> => {
    const fileName = input.name.replace(/(\.\w+)?$/, '.optimized$1');
    if (input.kind === 'wgsl') return downloadFile(fileName, text);
    const outcome = await runTask('optimizeSpirv', input);
    if (outcome?.value) downloadFile(fileName, outcome.value);
    else if (outcome?.error) onError(outcome.error.message);
  };
  return (
    <TaskView task={barriers}>
      {({ explanations, warnings, text, diff }) => (
        <>
          <p class="note">A barrier is removed or narrowed only on a static proof that holds for every input.</p>
          {warnings.map((warning) => (
            <p class="error">{warning}</p>
          ))}
          <ul class="explanations">
            {explanations.map(({ outcome, reason, location }) => (
              <li>
                <LocationLink location={location} />
                <span class={`badge ${outcome}`}>{outcome}</span>
                <span>{reason}</span>
              </li>
            ))}
          </ul>
          <div class="toolbar">
            <h2>Optimised shader</h2>
            {diff && input.kind === 'wgsl' && (
              <button disabled={barriers.isStale} onClick={() => onApply(text)}>
                Apply to editor
              </button>
            )}
            {diff && (
              <button disabled={barriers.isStale} onClick={() => downloadShader(text)}>
                Download
              </button>
            )}
          </div>
          {diff ? (
            <DiffView diff={diff} />
          ) : (
            <p class="note">
              The shader is unchanged.{' '}
              {explanations.some(({ outcome }) => outcome !== 'kept') &&
                'SPIR-V can express the changes above, but WGSL cannot.'}
            </p>
          )}
        </>
      )}
    </TaskView>
  );
}
