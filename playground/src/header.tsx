import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { type Example, EXAMPLES } from './examples.ts';
import type { ShaderInput } from './input.ts';

interface HeaderProps {
  readonly input: ShaderInput;
  readonly onSelectExample: (example: Example) => void;
  readonly onOpenFile: (file: File) => void;
  readonly onShare: () => void;
}

/** The title, and the controls that load and share a shader. */
export function Header({ input, onSelectExample, onOpenFile, onShare }: HeaderProps): JSX.Element {
  const pickerRef = useRef<HTMLInputElement>(null);
  const exampleIndex = EXAMPLES.findIndex((example) => input.kind === 'wgsl' && example.input.source === input.source);
  const handleFileChange = (): void => {
    const picker = pickerRef.current!;
    if (picker.files?.[0]) onOpenFile(picker.files[0]);
    // Otherwise the same file cannot be opened twice.
    picker.value = '';
  };
  return (
    <header>
      <h1>
        Fenceline <span>Playground</span>
      </h1>
      <select
        aria-label="Example"
        value={exampleIndex}
        onChange={({ currentTarget }) => onSelectExample(EXAMPLES[Number(currentTarget.value)]!)}
      >
        <option value={-1} disabled>
          Examples…
        </option>
        {EXAMPLES.map(({ title }, index) => (
          <option value={index}>{title}</option>
        ))}
      </select>
      <button title="Open or drop a WGSL or SPIR-V file" onClick={() => pickerRef.current!.click()}>
        Open file…
      </button>
      <input type="file" hidden ref={pickerRef} onChange={handleFileChange} />
      <button onClick={onShare}>Copy link</button>
      <nav>
        <a href="../">Documentation</a>
        <a href="licenses.txt">Licences</a>
      </nav>
    </header>
  );
}
