import type { SourceLocation } from '@fenceline/ir';
import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { TaskState } from '../use-task.ts';
import type { Diff } from '../worker/diff.ts';

/** Provides the function that selects a location in the editor. */
export const SelectLocationContext = createContext<(location: Partial<SourceLocation>) => void>(() => undefined);

/** A button that selects `location` in the editor. */
export function LocationLink({ location }: { location?: Partial<SourceLocation> }): JSX.Element | null {
  const selectLocation = useContext(SelectLocationContext);
  if (location?.line === undefined) return null;
  return (
    <button class="link" onClick={() => selectLocation(location)}>
      line {location.line}
    </button>
  );
}

interface TaskViewProps<Value> {
  readonly task: TaskState<Value>;
  readonly children: (value: Value) => ComponentChildren;
}

/** Shows the value of `task` or its error. A stale one stays, dimmed, until the next arrives. */
export function TaskView<Value>({ task: { value, error, isStale }, children }: TaskViewProps<Value>): JSX.Element {
  return (
    <div class="task" aria-busy={isStale}>
      {error ? (
        <p class="error">
          <LocationLink location={error.location} /> {error.message}
        </p>
      ) : (
        value !== undefined && children(value)
      )}
    </div>
  );
}

/** A unified diff. */
export function DiffView({ diff: { hunks } }: { diff: Diff }): JSX.Element {
  if (!hunks) return <p class="note">Too many lines changed to show a diff.</p>;
  if (hunks.length === 0) return <p class="note">Only types, constants or debug information changed.</p>;
  const renderLine = (line: string): JSX.Element => {
    const Tag = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'span';
    return <Tag>{`${line[0]} ${line.slice(1)}`}</Tag>;
  };
  return (
    <div class="diff" tabIndex={0} role="group" aria-label="Diff">
      {hunks.map((lines) => (
        <pre>{lines.map(renderLine)}</pre>
      ))}
    </div>
  );
}

/** Saves `content` as the file `name`. */
export function downloadFile(name: string, content: string | Uint8Array): void {
  const url = URL.createObjectURL(new Blob([content.slice()]));
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
