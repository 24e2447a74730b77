import { getPointeeType } from '@fenceline/ir';
import { type Channel, CONVERGENCE } from '../conflicts/channels.ts';
import type { SharedEvent } from '../conflicts/events.ts';
import type { SearchResult } from '../conflicts/path-search.ts';

function describePosition({ instruction }: SharedEvent): string {
  return instruction.location ? `at line ${instruction.location.line}` : `(${instruction.describe()})`;
}

/** A block without an instance name is known by its members. */
function getVariableName({ path, channel }: SharedEvent): string {
  if (!path) return `${channel.name} memory`;
  const memberIndex = path.indices[0]?.asInteger();
  const memberName = getPointeeType(path.root)?.annotations?.find(
    ({ opcode, operands }) => opcode === 'MemberName' && operands[1] === memberIndex,
  );
  return path.root.name || memberName?.getString(2) || `${channel.name} memory %${path.root.id}`;
}

function describeEvent(event: SharedEvent): string {
  const kind =
    event.instruction.definition.category === 'Atomic' ? 'atomic on' : event.isWrite ? 'write of' : 'read of';
  return `the ${kind} ${getVariableName(event)} ${describePosition(event)}`;
}

/** Returns "A and B" for a search that found a pair. */
export function describePair(result: NonNullable<SearchResult>, conjunction = 'and'): string {
  if (result === 'unknown') return 'more accesses than the analysis can compare';
  const [earlier, later] = result;
  const mayAlias = earlier.path && later.path && earlier.path.root !== later.path.root;
  return `${describeEvent(earlier)} ${conjunction} ${describeEvent(later)}${mayAlias ? ', which may alias' : ''}`;
}

/** Returns why a barrier is needed for the pair that a search in `channel` found. */
export function describeNeed(channel: Channel, result: NonNullable<SearchResult>): string {
  if (channel !== CONVERGENCE || result === 'unknown') return `it orders ${describePair(result, 'before')}`;
  const [branch, operation] = result.map(describePosition);
  return `it reconverges the subgroup between the branch ${branch} and the subgroup operation ${operation}`;
}
