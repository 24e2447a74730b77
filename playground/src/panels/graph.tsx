import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ShaderInput } from '../input.ts';
import { useTask } from '../use-task.ts';
import { downloadFile, TaskView } from './common.tsx';

/** The control-flow graph. It is an image, so nothing in it becomes part of the page. */
export function GraphPanel({ input }: { input: ShaderInput }): JSX.Element {
  const [showsAllInstructions, setShowsAllInstructions] = useState(false);
  const [fitsWidth, setFitsWidth] = useState(true);
  const task = useTask('drawGraph', [input, showsAllInstructions]);
  const svg = task.value;
  const url = useMemo(() => svg && `data:image/svg+xml,${encodeURIComponent(svg)}`, [svg]);
  const toggleZoom = ({ currentTarget, offsetX, offsetY }: MouseEvent): void => {
    const image = currentTarget as HTMLImageElement;
    const [relativeX, relativeY] = [offsetX / image.width, offsetY / image.height];
    setFitsWidth(!fitsWidth);
    // After the next render, the point that was clicked moves to the centre.
    requestAnimationFrame(() => {
      const viewport = image.parentElement!;
      viewport.scrollTo(
        relativeX * image.width - viewport.clientWidth / 2,
        relativeY * image.height - viewport.clientHeight / 2,
      );
    });
  };
  return (
    <>
      <div class="toolbar">
        <label>
          <input
            type="checkbox"
            checked={showsAllInstructions}
            onChange={() => setShowsAllInstructions(!showsAllInstructions)}
          />{' '}
          All instructions
        </label>
        <label>
          <input type="checkbox" checked={fitsWidth} onChange={() => setFitsWidth(!fitsWidth)} /> Fit width
        </label>
        <button disabled={!svg} onClick={() => downloadFile(`${input.name}.svg`, svg!)}>
          Download
        </button>
      </div>
      <TaskView task={task}>
        {() => (
          <div class={fitsWidth ? 'graph fits-width' : 'graph'} tabIndex={0} role="group" aria-label="Graph">
            <img onClick={toggleZoom} src={url} alt={`Control-flow graph of ${input.name}`} />
          </div>
        )}
      </TaskView>
    </>
  );
}
