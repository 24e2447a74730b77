/** A position in a shader's source text. */
export interface SourceLocation {
  /** The file name, as the compiler or the caller gave it. */
  readonly file: string;
  /** The line, from 1. */
  readonly line: number;
  /** The column, from 1, or 0 where the compiler recorded none. */
  readonly column: number;
  /** The start of the span in UTF-16 code units, where the front end records spans. */
  readonly offset?: number;
  /** The length of the span in UTF-16 code units. */
  readonly length?: number;
}

/** The user's shader, pipeline or options are at fault. Tools show the message and no stack trace. */
export class InputError extends Error {
  /** Identifies the error across copies of this package. */
  override readonly name = 'InputError';

  constructor(
    message: string,
    /** The position of the fault in a text input. */
    readonly location?: SourceLocation,
  ) {
    super(message);
  }
}

/** Tests for an {@link InputError} from any installed copy of this package. */
export function isInputError(error: unknown): error is InputError {
  return (error as Error | undefined)?.name === 'InputError';
}
