import { useEffect, useState } from 'preact/hooks';

/** Passes a file that is dropped anywhere on the page to `onDrop`. Returns whether one is being dragged over it. */
export function useFileDrop(onDrop: (file: File) => void): boolean {
  const [isDragging, setIsDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const handleEvent = (event: DragEvent): void => {
      const { type, dataTransfer } = event;
      if (!dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      // The editor would insert the file's content as text.
      event.stopPropagation();
      setIsDragging(type === 'dragover');
      if (type === 'drop' && dataTransfer.files[0]) onDrop(dataTransfer.files[0]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, handleEvent, { capture: true, signal: controller.signal });
    }
    return () => controller.abort();
  }, []);
  return isDragging;
}
