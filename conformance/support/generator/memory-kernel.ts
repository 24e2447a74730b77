// Kernels that access a few locations again and again, so that the memory passes have much to forward, delete and merge.
import { Random } from '../random.ts';
import type { GeneratedKernel } from './kernel.ts';

const INVOCATION_COUNT = 32;
const RECORD_WORD_COUNT = 16;

// `words` is a second view of binding 0, and binding 1 is the same buffer again.
const DECLARATIONS = `#version 450
layout(local_size_x = ${INVOCATION_COUNT}) in;
struct Record { uvec4 quads[2]; uvec2 pair; uint single; int signedWord; uint words[4]; };
layout(std430, binding = 0) buffer RecordBlock { Record records[]; };
layout(std430, binding = 0) buffer WordBlock { uint words[]; };
layout(std430, binding = 1) buffer AliasBlock { Record aliases[]; };
layout(std430, binding = 2) restrict buffer ResultBlock { Record results[]; };
shared Record tile[${INVOCATION_COUNT}];
Record local, copy;
uint lid, sum;
void updateTile(uint value) { tile[lid].quads[value & 1u].y += value; }
void synchronize() { memoryBarrier(); barrier(); }`;

const OWN_RECORDS = ['records[lid]', 'aliases[lid]', 'tile[lid]', 'local', 'copy'];

class MemoryKernelWriter {
  private readonly random: Random;
  private readonly records: string[];
  private loopCount = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
    this.records = [OWN_RECORDS[seed % OWN_RECORDS.length]!, this.random.pickItem(OWN_RECORDS)];
  }

  /** Each invocation writes only its own records, and reads another's only between two barriers. */
  writeStatements(count: number, depth: number, isUniform: boolean): string {
    return Array.from({ length: count }, () => this.writeStatement(depth, isUniform)).join('\n');
  }

  private pickIndex(length: number): string {
    return this.random.nextBoolean(0.2) ? `sum & ${length - 1}u` : `${this.random.nextInteger(0, length - 1)}`;
  }

  private pickVector(record = this.random.pickItem(this.records)): string {
    return `${record}.quads[${this.pickIndex(2)}]`;
  }

  private pickWord(record = this.random.pickItem(this.records)): string {
    return this.random.pickItem([
      `${this.pickVector(record)}[${this.pickIndex(4)}]`,
      `${record}.pair[${this.pickIndex(2)}]`,
      `${record}.words[${this.pickIndex(4)}]`,
      `${record}.single`,
      record === 'records[lid]' ? `words[lid * ${RECORD_WORD_COUNT}u + (${this.pickIndex(16)})]` : `${record}.pair.x`,
    ]);
  }

  private writeStatement(depth: number, isUniform: boolean): string {
    const { random } = this;
    const record = random.pickItem(this.records);
    const writeBody = (isBodyUniform: boolean): string =>
      this.writeStatements(random.nextInteger(1, 4), depth + 1, isBodyUniform);
    const read = (): string => `sum = sum * 3u + ${this.pickWord()};`;
    const write = (): string => `${this.pickWord()} = sum + ${random.nextInteger(0, 2)}u;`;
    const choices = [
      ...[read, read, read, write, write, write],
      () => `${this.pickWord()} = ${this.pickWord()};`,
      () => `${this.pickVector()} = ${this.pickVector()}${random.pickItem(['', ' + sum', '.wzyx'])};`,
      () => `${this.pickVector()}.${random.pickItem(['xy', 'wz'])} = ${record}.pair;`,
      () => `${record}.signedWord = int(${record}.single) - ${record}.signedWord;`,
      () => `${record} = ${random.pickItem(OWN_RECORDS)};`,
      () => `updateTile(sum);`,
      () => `sum += atomicAdd(${this.pickWord(random.pickItem(OWN_RECORDS.slice(0, 3)))}, sum);`,
      () => {
        const array = random.pickItem([`${record}.words`, this.pickVector()]);
        const statements = [2, 0, 3, 1].map((index) => `${array}[${index}] = sum + ${index}u;`);
        if (random.nextBoolean()) statements.splice(random.nextInteger(1, 3), 0, random.pickItem([read, write])());
        return statements.join('\n');
      },
    ];
    const readNeighbour = (): string => {
      const neighbour = random.pickItem(OWN_RECORDS.slice(0, 3)).replace('lid', 'lid ^ 17u');
      return `synchronize(); sum += ${this.pickWord(neighbour)}; memoryBarrier(); barrier();`;
    };
    const writeLoop = (): string => {
      const counter = `i${this.loopCount++}`;
      const jump = random.pickItem(['', 'if ((sum & 3u) == 0u) break;', 'if ((sum & 3u) == 0u) continue;']);
      const isBodyUniform = isUniform && jump === '';
      const body = [writeBody(isBodyUniform), jump, writeBody(isBodyUniform)].join('\n');
      return `for (uint ${counter} = 0u; ${counter} < 3u; ${counter}++) {\n${body}\n}`;
    };
    const writeIf = (): string => `if ((sum & 4u) == 0u) {\n${writeBody(false)}\n} else {\n${writeBody(false)}\n}`;
    if (isUniform) choices.push(readNeighbour);
    if (depth < 2) choices.push(writeLoop, writeIf);
    return random.pickItem(choices)();
  }
}

/** Generates a race-free kernel that is dense in aliasing loads and stores of scalars, vectors and structs. */
export function generateMemoryKernel(seed: number): Pick<GeneratedKernel, 'name' | 'source' | 'dispatch'> {
  const source = `${DECLARATIONS}
void main() {
lid = gl_LocalInvocationIndex;
sum = words[lid * ${RECORD_WORD_COUNT}u];
local = results[lid];
copy = local;
tile[lid] = records[lid];
${new MemoryKernelWriter(seed).writeStatements(25, 0, true)}
local.single += sum + copy.words[sum & 3u];
results[lid] = local;
results[lid + ${INVOCATION_COUNT}u] = tile[lid];
}`;
  const random = new Random(seed);
  const createData = (): Uint32Array =>
    new Uint32Array(2 * INVOCATION_COUNT * RECORD_WORD_COUNT).map(() => random.nextUint32());
  const buffers = [
    { bindings: [{ binding: 0 }, { binding: 1 }], data: createData() },
    { bindings: [{ binding: 2 }], data: createData() },
  ];
  return { name: `memory kernel ${seed}`, source, dispatch: { workgroupCount: [1, 1, 1], buffers } };
}
