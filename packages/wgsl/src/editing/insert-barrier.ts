import { NO_MODES, type MemoryMode, type SourceLocation } from '@fenceline/ir';
import { getBarrierNames } from '../lowering/lower-memory-builtins.ts';
import type { StatementPosition } from '../lowering/lower-statements.ts';
import { checkSource, type WgslOptions } from '../read.ts';
import type { Block, Statement } from '../syntax/ast.ts';
import type { Span } from '../syntax/source-file.ts';
import { editSource, type WgslOutput } from './source-editor.ts';
import { areInsertionsValid } from './validate-insertions.ts';

/** The options of {@link insertWgslBarrier}. */
export interface InsertBarrierOptions extends WgslOptions {
  /** The memory to order: `shared`, `ssbo` or `image`, each with its own statement. The default is `['shared']`. */
  modes?: Iterable<MemoryMode>;
}

function getNestedBlocks(statement: Statement): (Statement | undefined)[] {
  switch (statement.kind) {
    case 'block':
      return [statement];
    case 'if':
      return [...statement.clauses.map(({ body }) => body), statement.otherwise];
    case 'switch':
      return statement.clauses.map(({ body }) => body);
    case 'loop':
      // The body of a `loop` encloses its continuing block.
      return [statement.continuing, statement.body];
    default:
      return [];
  }
}

/** Returns the positions before the statements of `body` that contain `offset`, innermost first. */
function findEnclosingPositions(body: Block | undefined, offset: number): StatementPosition[] {
  const containsOffset = ({ start, end }: Span): boolean => start <= offset && offset < end;
  const positions: StatementPosition[] = [];
  for (let block = body; block;) {
    const nextIndex = block.statements.findIndex(({ end }) => offset < end);
    const index = nextIndex < 0 ? block.statements.length : nextIndex;
    const statement = block.statements[index];
    positions.unshift({ block, index });
    block =
      statement &&
      getNestedBlocks(statement).find((nested): nested is Block => nested?.kind === 'block' && containsOffset(nested));
  }
  return positions;
}

/**
 * Inserts a barrier before the innermost statement that contains `location` and is in uniform control flow. Returns
 * `undefined` if the function that contains `location` has no such statement.
 */
export function insertWgslBarrier(
  source: string,
  location: Pick<SourceLocation, 'line' | 'column'>,
  options: InsertBarrierOptions = {},
): WgslOutput | undefined {
  const names = getBarrierNames(NO_MODES.union(options.modes ?? ['shared']));
  if (names.length === 0) throw new RangeError('options.modes must include shared, ssbo or image');
  const program = checkSource(source, { fileName: options.fileName });
  const { file } = program.unit;
  const offset = file.getOffset(location.line, location.column);
  const declaration = program.functions.find(({ body }) => body.start <= offset && offset < body.end);
  for (const position of findEnclosingPositions(declaration?.body, offset)) {
    const output = editSource(file, [], [{ position, names }]);
    if (areInsertionsValid(program, output.code, names.length)) return output;
  }
  return undefined;
}
