import { isInputError, type PassDiagnostic, type SourceLocation } from '@fenceline/ir';

/** A message about one file. It is plain data, so that a worker can send it. */
export interface FileDiagnostic {
  readonly severity: 'error' | 'warning' | 'remark';
  readonly message: string;
  readonly location?: SourceLocation;
  /** The pass that reported it. */
  readonly passName?: string;
  /** An identifier for the kind of message. */
  readonly rule?: string;
  /** Further lines, shown under the message. */
  readonly notes?: readonly string[];
}

/** Returns the plain form of what a pass reported. */
export function convertPassDiagnostic({ severity, message, location, passName, rule }: PassDiagnostic): FileDiagnostic {
  return { severity, message: String(message), location, passName, rule };
}

/** Returns the reason in the message of a failed system call, less the call and the path. */
export function describeSystemError(error: unknown): string {
  const { message } = error as Error;
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}

/** Converts a thrown value. Only an internal error has a stack trace, and only under `FENCELINE_DEBUG`. */
export function convertError(error: unknown): FileDiagnostic {
  const { name, message = String(error), stack, notes } = Object(error) as Partial<Error & FileDiagnostic>;
  if (isInputError(error)) return { severity: 'error', message, location: error.location, notes };
  if (name === 'PassError') return { severity: 'error', message, notes };
  const note = process.env.FENCELINE_DEBUG && stack ? stack : 'set FENCELINE_DEBUG=1 for the stack trace';
  return { severity: 'error', message: `internal error: ${message}`, notes: [note] };
}

/** Returns `file:line:column`, without the column if it is unknown. */
export function formatLocation({ file, line, column }: SourceLocation): string {
  return `${file}:${line}${column > 0 ? `:${column}` : ''}`;
}
