/**
 * Translates the barriers of a module into statements. A block is divided into segments at each instruction that a
 * barrier can order. Within a segment, neither the position of a barrier nor the order of several is observable.
 */
import { compareScopes, getFencedModes, NO_MODES, SYNCHRONIZABLE_MODES } from '@fenceline/ir';
import type { Barrier, Block, Instruction, SourceLocation } from '@fenceline/ir';
import { getBarrierNames } from '../lowering/lower-memory-builtins.ts';
import type { LoweringObserver, StatementPosition } from '../lowering/lower-statements.ts';
import type { CallStatement } from '../syntax/ast.ts';
import { getOrCreate } from '../get-or-create.ts';
import { createUnwritableError, isEditableBarrier } from './compare-modules.ts';
import type { Insertion } from './source-editor.ts';

const CHEAPEST_BARRIER = 'workgroupBarrier';

function endsSegment(instruction: Instruction): boolean {
  const { reads, writes, isConvergent, hasSideEffects } = instruction.getEffects();
  const isPrivateStore = instruction.opcode === 'Store' && !writes.hasAny(SYNCHRONIZABLE_MODES);
  return isConvergent || reads.hasAny(SYNCHRONIZABLE_MODES) || (hasSideEffects && !isPrivateStore);
}

/**
 * Returns the instructions of each segment. All but the first start with the instruction that ends the previous one.
 */
function splitSegments(block: Block): Instruction[][] {
  const segments = [[block.label]];
  block.forEach((instruction) => {
    if (!isEditableBarrier(instruction) && endsSegment(instruction)) segments.push([]);
    segments.at(-1)!.push(instruction);
  });
  return segments;
}

function getBarriers(segment: Instruction[]): Barrier[] {
  return segment.filter(isEditableBarrier).map((instruction) => instruction.asBarrier()!);
}

/** Returns the names of the functions that together order the memory that `barriers` order. */
function getRequiredNames(barriers: Barrier[]): string[] {
  for (const { executionScope, memoryScope, instruction } of barriers) {
    if (compareScopes(executionScope, 'workgroup') <= 0 && compareScopes(memoryScope, 'workgroup') <= 0) continue;
    throw createUnwritableError('made a barrier whose scope is wider than a workgroup', instruction.location);
  }
  return getBarrierNames(barriers.reduce((modes, barrier) => modes.union(getFencedModes(barrier)), NO_MODES));
}

/** Collects the statements to keep and to insert. A statement stays if any instance of its function needs it. */
export class BarrierPlan implements LoweringObserver {
  /** A barrier that needs a new statement. */
  insertedLocation: SourceLocation | undefined;
  /** Whether some barrier is at a position where no statement can stand. */
  hasUnplacedBarrier = false;
  /** Whether some instance of a function lost a barrier or a mode of one. */
  hasWeakenedBarrier = false;
  private readonly positions = new Map<Instruction, StatementPosition[]>();
  private readonly statements = new Map<Instruction, CallStatement>();
  private readonly keptStatements = new Set<CallStatement>();
  private readonly insertions = new Map<number, Insertion>();

  observePosition(position: StatementPosition, previous: Instruction): void {
    getOrCreate(this.positions, previous, () => []).push(position);
  }

  observeBarrier(statement: CallStatement, barrier: Instruction): void {
    this.statements.set(barrier, statement);
  }

  /** Adds what `actual` needs, which differs from the observed block `original` only in barriers. */
  addBlock(original: Block, actual: Block): void {
    if (![...original, ...actual].some(isEditableBarrier)) return;
    const segments = splitSegments(original);
    splitSegments(actual).forEach((segment, index) => this.addSegment(segments[index]!, getBarriers(segment)));
  }

  getRemovals(): CallStatement[] {
    return [...new Set(this.statements.values())].filter((statement) => !this.keptStatements.has(statement));
  }

  getInsertions(): Insertion[] {
    return [...this.insertions.values()];
  }

  private addSegment(segment: Instruction[], barriers: Barrier[]): void {
    const offsets = new Set(barriers.map(({ instruction }) => instruction.location?.offset));
    const statements = segment.flatMap((instruction) => this.statements.get(instruction) ?? []);
    const candidates = [...statements.filter(({ start }) => offsets.has(start)), ...statements];
    const findStatement = (name: string): CallStatement | undefined =>
      candidates.find(({ call }) => call.callee.name.text === name);
    const names = getRequiredNames(barriers);
    const kept = names.flatMap((name) => findStatement(name) ?? []);
    const missingNames = names.filter((name) => !findStatement(name));
    if (names.length === 0 && barriers.some(({ isControlBarrier }) => isControlBarrier)) {
      const statement = findStatement(CHEAPEST_BARRIER) ?? candidates[0];
      if (statement) kept.push(statement);
      else missingNames.push(CHEAPEST_BARRIER);
    }
    for (const statement of kept) this.keptStatements.add(statement);
    this.hasWeakenedBarrier ||= kept.length < statements.length || names.length < kept.length;
    if (missingNames.length === 0) return;
    this.insertedLocation ??= barriers[0]!.instruction.location;
    this.addInsertion(segment, missingNames);
  }

  /** Inserts after the last barrier of `segment`, or else at its first position. */
  private addInsertion(segment: Instruction[], names: string[]): void {
    const start = Math.max(segment.findLastIndex(isEditableBarrier), 0);
    const [position] = [...segment.slice(start), ...segment].flatMap(
      (instruction) => this.positions.get(instruction) ?? [],
    );
    if (!position) {
      this.hasUnplacedBarrier = true;
      return;
    }
    const offset = position.block.statements[position.index]?.start ?? position.block.end - 1;
    const insertion = getOrCreate(this.insertions, offset, () => ({ position, names: [] }));
    insertion.names = [...new Set([...insertion.names, ...names])];
  }
}
