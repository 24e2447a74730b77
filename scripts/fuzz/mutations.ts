import type { Random } from '../../conformance/support/random.ts';

const HEADER_WORD_COUNT = 5;
const BOUNDARY_WORDS = [0, 1, 2, 3, 7, 8, 31, 32, 33, 64, 255, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff];
const BOUNDARY_TOKENS = [
  ...['0', '1', '-1', '33', '65536', '2147483648', '4294967295', '0xffffffffffffffffff', '1e39', '1e-400', '0x1p99999'],
  ...['/*', '//', '"', '\\', '\r', '\0', '\ufeff', '\u2028', '\ud800', 'é', '__proto__', 'constructor', '<', '>>'],
];
const TOKEN_PATTERN = /%?[\w.]+|\s+|[^]/g;

/** Deletes, duplicates or moves one item, or inserts an item of `donor`. */
function mutateSequence<Item>(items: Item[], donor: readonly Item[], random: Random): void {
  const pickIndex = (): number => random.nextInteger(0, items.length - 1);
  const kind = items.length < 2 ? 3 : random.nextInteger(0, 3);
  if (kind === 0) items.splice(pickIndex(), 1);
  else if (kind === 1) items.splice(pickIndex(), 0, random.pickItem(items));
  else if (kind === 2) items.splice(pickIndex(), 0, ...items.splice(pickIndex(), 1));
  else items.splice(random.nextInteger(0, items.length), 0, random.pickItem(donor));
}

/** Most inputs get one mutation, because an input that is still accepted reaches the most code. */
function pickMutationCount(random: Random): number {
  return random.nextBoolean(0.7) ? 1 : random.nextInteger(2, 5);
}

/** Splits a SPIR-V binary into its header and its instructions. */
export function splitInstructions(bytes: Uint8Array): number[][] {
  const words = [...new Uint32Array(new Uint8Array(bytes).buffer)];
  const instructions = [words.slice(0, HEADER_WORD_COUNT)];
  for (let start = HEADER_WORD_COUNT; start < words.length; start += words[start]! >>> 16) {
    instructions.push(words.slice(start, start + (words[start]! >>> 16)));
  }
  return instructions;
}

function mutateInstruction(
  original: readonly number[],
  donor: readonly number[],
  idBound: number,
  random: Random,
): number[] {
  const words = [...original];
  const index = Math.min(random.nextInteger(1, words.length), words.length - 1);
  const kind = random.nextInteger(0, 11);
  if (kind < 5) words[index] = random.nextInteger(1, idBound);
  else if (kind < 7) words[index] = random.pickItem(BOUNDARY_WORDS);
  else if (kind === 7) words[index]! ^= 1 << random.nextInteger(0, 31);
  else if (kind === 8) words[0] = (words.length << 16) | (donor[0]! & 0xffff);
  else if (kind === 9) words[0] = (words.length << 16) | random.nextInteger(0, 420);
  else if (kind === 10 && words.length > 1) words.pop();
  else words.push(random.nextInteger(0, idBound));
  words[0]! += (words.length - original.length) << 16;
  return words;
}

/** Returns a mutated copy of the binary `seed`. Both arguments come from {@link splitInstructions}. */
export function mutateBinary(seed: readonly number[][], donor: readonly number[][], random: Random): Uint8Array {
  const instructions = [...seed];
  const idBound = seed[0]![3]!;
  for (let count = pickMutationCount(random); count > 0; count--) {
    const index = random.nextInteger(0, instructions.length - 1);
    if (random.nextBoolean(0.25)) mutateSequence(instructions, donor, random);
    else instructions[index] = mutateInstruction(instructions[index]!, random.pickItem(donor), idBound, random);
  }
  const words = new Uint32Array(instructions.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const instruction of instructions) for (const word of instruction) words[offset++] = word;
  const bytes = new Uint8Array(words.buffer);
  if (random.nextBoolean(0.05)) bytes[random.nextInteger(0, bytes.length - 1)] = random.nextUint32();
  return random.nextBoolean(0.02) ? bytes.subarray(0, random.nextInteger(0, bytes.length)) : bytes;
}

/** Replacing a token with one of its own class keeps the syntax valid, so the semantic checks run. */
function getTokenClass(token: string): number {
  return [/^%/, /^\d/, /^[A-Z]/, /^\w/, /^[-+*/%&|^]/].findIndex((pattern) => pattern.test(token));
}

function mutateLine(line: string, donorLines: readonly string[], random: Random): string {
  const tokens: string[] = line.match(TOKEN_PATTERN) ?? [''];
  const pickDonorTokens = (): string[] => random.pickItem(donorLines).match(TOKEN_PATTERN) ?? [''];
  let index = random.nextInteger(0, tokens.length - 1);
  if (tokens[index]!.trim() === '') index = (index + 1) % tokens.length;
  const kind = random.nextInteger(0, 9);
  if (kind === 0) tokens[index] = random.pickItem(BOUNDARY_TOKENS);
  else if (kind === 1) mutateSequence(tokens, pickDonorTokens(), random);
  else if (kind === 2 && random.nextBoolean(0.1)) tokens[index] = tokens[index]!.repeat(random.nextInteger(2, 3000));
  else {
    const tokenClass = getTokenClass(tokens[index]!);
    const candidates = [...pickDonorTokens(), ...pickDonorTokens()].filter(
      (token) => token !== tokens[index] && getTokenClass(token) === tokenClass,
    );
    tokens[index] = random.pickItem(candidates.length > 0 ? candidates : BOUNDARY_TOKENS);
  }
  return tokens.join('');
}

/** Returns a mutated copy of the text with the lines `seed`. */
export function mutateText(seed: readonly string[], donor: readonly string[], random: Random): string {
  const lines = [...seed];
  for (let count = pickMutationCount(random); count > 0; count--) {
    const index = random.nextInteger(0, lines.length - 1);
    if (random.nextBoolean(0.25)) mutateSequence(lines, donor, random);
    else lines[index] = mutateLine(lines[index]!, random.nextBoolean() ? seed : donor, random);
  }
  const text = lines.join('\n');
  return random.nextBoolean(0.02) ? text.slice(0, random.nextInteger(0, text.length)) : text;
}
