import { Arithmetic, getScalarFormat, type ScalarFormat } from '@fenceline/analysis';
import type { Instruction, Scalar } from '@fenceline/ir';
import { getLaneMask } from './built-ins.ts';
import type { Invocation } from './invocation.ts';
import type { CollectiveSite } from './sites.ts';

/** Scalar arithmetic on values. */
export const VALUE_ARITHMETIC = new Arithmetic<Scalar>({
  getLiteral: (value) => value,
  apply: (operation, ...operands) => operation.compute(...(operands as never[])),
});

/** Computes the results of one invocation. Its `operands` are the scalars of the value, then the other operands. */
type LaneFunction = (self: Invocation, members: readonly Invocation[], subgroupSize: number) => readonly unknown[];

const ALIASES: Readonly<Record<string, string>> = {
  FirstInvocation: 'BroadcastFirst',
  ReadInvocation: 'Broadcast',
  LogicalXor: 'LogicalNotEqual',
};

/** Returns the name of a subgroup operation without its prefix and suffix. */
function getOperationName({ opcode }: Instruction): string {
  const name = opcode.replace(/^(GroupNonUniform|Subgroup)|KHR$/g, '');
  return ALIASES[name] ?? name;
}

function getIdentity(name: string, format: ScalarFormat): Scalar {
  if (format.kind === 'bool') return name === 'LogicalAnd';
  if (name === 'FMin' || name === 'FMax') return name === 'FMin' ? Infinity : -Infinity;
  const lowest = -(1n << BigInt(format.width - 1));
  const identity = { IMul: 1n, FMul: 1n, UMin: -1n, BitwiseAnd: -1n, SMin: ~lowest, SMax: lowest }[name] ?? 0n;
  return format.kind === 'int' && format.width === 64 ? identity : Number(identity);
}

function createReduction(instruction: Instruction, name: string, count: number): CollectiveSite['execute'] {
  const format = getScalarFormat(instruction.type!);
  const groupOperation = instruction.getString(1);
  const identity = new Array<Scalar>(count).fill(getIdentity(name, format));
  return (members) => {
    const clusterSize = groupOperation === 'ClusteredReduce' ? Number(members[0]!.operands[count]) : Infinity;
    const getCluster = ({ lane }: Invocation): number => Math.floor(lane / clusterSize);
    const totals: Scalar[][] = [];
    for (const member of members) {
      const before = totals[getCluster(member)] ?? identity;
      const after = before.map((total, index) =>
        VALUE_ARITHMETIC.compute(name, format, total, member.operands[index] as Scalar),
      );
      totals[getCluster(member)] = after;
      member.results = groupOperation === 'ExclusiveScan' ? before : after;
    }
    if (groupOperation.endsWith('Reduce')) for (const member of members) member.results = totals[getCluster(member)]!;
  };
}

/** Returns the lanes whose bits the ballot in the operands of `self` sets, below `end`. */
function listBallotLanes(self: Invocation, end: number): number[] {
  const lanes: number[] = [];
  for (let lane = 0; lane < end; lane++) if (((self.operands[lane >> 5] as number) >> lane) & 1) lanes.push(lane);
  return lanes;
}

function countBallotBits(self: Invocation, end: number): number {
  let count = 0;
  for (let index = 0; index < 4; index++) {
    for (let word = (self.operands[index] as number) & getLaneMask(end, index); word !== 0; word &= word - 1) count++;
  }
  return count;
}

/** The lane that each shuffle reads, from the invocation's own lane, its operand and the cluster size. */
const SOURCE_LANES: Readonly<Record<string, (lane: number, operand: number, clusterSize: number) => number>> = {
  Broadcast: (_, index) => index,
  Shuffle: (_, index) => index,
  ShuffleXor: (lane, mask) => lane ^ mask,
  ShuffleUp: (lane, delta) => lane - delta,
  ShuffleDown: (lane, delta) => lane + delta,
  QuadBroadcast: (lane, index) => (lane & ~3) + index,
  QuadSwap: (lane, direction) => lane ^ (direction + 1),
  Rotate: (lane, delta, clusterSize) => lane - (lane % clusterSize) + ((lane + (delta >>> 0)) % clusterSize),
};

const getQuad = (self: Invocation, members: readonly Invocation[]): Invocation[] =>
  members.filter(({ lane }) => lane >> 2 === self.lane >> 2);
const isTrue = ({ operands }: Invocation): boolean => operands[0] === true;

/** The operations whose result is the same for all active invocations. */
const UNIFORM_FUNCTIONS: Readonly<Record<string, LaneFunction>> = {
  All: (_, members) => [members.every(isTrue)],
  Any: (_, members) => [members.some(isTrue)],
  AllEqual: (self, members) => [
    members.every(({ operands }) => operands.every((value, index) => value === self.operands[index])),
  ],
  BroadcastFirst: (self) => self.operands,
  Ballot: (_, members) => {
    const words = [0, 0, 0, 0];
    for (const member of members) if (isTrue(member)) words[member.lane >> 5]! |= 1 << member.lane;
    return words;
  },
};

function findLaneFunction(instruction: Instruction, name: string): LaneFunction | undefined {
  switch (name) {
    case 'Elect':
      return (self, members) => [self === members[0]];
    case 'QuadAll':
      return (self, members) => [getQuad(self, members).every(isTrue)];
    case 'QuadAny':
      return (self, members) => [getQuad(self, members).some(isTrue)];
    case 'InverseBallot':
      return (self) => [listBallotLanes(self, 128).includes(self.lane)];
    case 'BallotBitExtract':
      return (self) => [listBallotLanes(self, 128).includes(Number(self.operands[4]))];
    case 'BallotFindLSB':
      return (self, _, subgroupSize) => [listBallotLanes(self, subgroupSize)[0] ?? -1];
    case 'BallotFindMSB':
      return (self, _, subgroupSize) => [listBallotLanes(self, subgroupSize).at(-1) ?? -1];
    case 'BallotBitCount': {
      const groupOperation = instruction.getString(1);
      const ownCount = Number(groupOperation === 'InclusiveScan');
      return (self, _, subgroupSize) => [
        countBallotBits(self, groupOperation === 'Reduce' ? subgroupSize : self.lane + ownCount),
      ];
    }
    default:
      return undefined;
  }
}

/** Returns how to execute the subgroup operation `instruction`, whose result has `count` scalars, if it is known. */
export function createSubgroupOperation(
  instruction: Instruction,
  count: number,
): CollectiveSite['execute'] | undefined {
  const name = getOperationName(instruction);
  if (/^([IF](Add|Mul)|[SUF](Min|Max)|Bitwise\w+|Logical\w+)$/.test(name)) {
    return instruction.getString(1).startsWith('Partitioned') ? undefined : createReduction(instruction, name, count);
  }
  const uniformFunction = UNIFORM_FUNCTIONS[name];
  if (uniformFunction) {
    return (members, subgroupSize) => {
      const results = uniformFunction(members[0]!, members, subgroupSize);
      for (const member of members) member.results = results;
    };
  }
  const getSourceLane = SOURCE_LANES[name];
  if (getSourceLane) {
    return (members, subgroupSize) => {
      const membersByLane: Invocation[] = [];
      for (const member of members) membersByLane[member.lane] = member;
      for (const member of members) {
        const sourceLane = getSourceLane(
          member.lane,
          Number(member.operands[count]),
          Number(member.operands[count + 1] ?? subgroupSize),
        );
        // Reading an inactive lane gives an undefined value, for which the invocation's own stands.
        member.results = (membersByLane[sourceLane] ?? member).operands;
      }
    };
  }
  const laneFunction = findLaneFunction(instruction, name);
  return (
    laneFunction &&
    ((members, subgroupSize) =>
      members.forEach((member) => (member.results = laneFunction(member, members, subgroupSize))))
  );
}
