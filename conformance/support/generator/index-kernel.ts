import { Random } from '../random.ts';

/** A kernel whose barriers are needed or not according to its indices. Unlike a generated kernel, it may race. */
export interface IndexKernel {
  name: string;
  source: string;
  /** The values of specialisation constant 0, the workgroup's width, under which to run it. */
  widths: readonly number[];
}

const INVOCATION_TERMS = [
  't',
  't',
  't',
  't',
  '(t ^ 1u)',
  '(15u - t % 16u)',
  't * 2u',
  '(t * 2u + 1u)',
  '((t + 1u) & 15u)',
  '(t / 2u)',
  '0u',
];
const OFFSET_TERMS = ['0u', '0u', '0u', '1u', '16u', '32u', 'offset', 'gl_WorkGroupID.x * 32u'];
const COUNTER_TERMS = [
  '#',
  '# * 16u',
  '(# & 1u) * 32u',
  '((# + 1u) % 2u) * 32u',
  '(# % 3u) * 32u',
  '(# & 2u) * 16u',
  'side#',
  '(32u - side#)',
];
const GUARDS = [
  't < 8u',
  't >= 8u',
  't == 0u',
  't != 0u',
  '(t & 1u) == 0u',
  'offset > 1u',
  'gl_LocalInvocationID.x == 0u',
];
const LOOP_HEADERS = [
  'for (uint # = 0u; # < 1u; #++)',
  'for (uint # = 0u; # < 2u; #++)',
  'for (uint # = 0u; # <= 3u; #++)',
  'for (uint # = 1u; # < 6u; # += 2u)',
  'for (uint # = 4u; # > 0u; #--)',
  'for (uint # = 0u; # < count; #++)',
  'for (uint # = offset; # < count; #++)',
];
const SYNCHRONIZATIONS = [
  'barrier();',
  'groupMemoryBarrier(); barrier();',
  'groupMemoryBarrier(); barrier();',
  'synchronize();',
];

function generateAccess(random: Random, counters: readonly string[], pattern: readonly string[]): string {
  // Mostly reusing the kernel's terms gives accesses that are disjoint or that just overlap.
  const pickTerm = (terms: readonly string[], index: number): string =>
    random.nextBoolean(0.7) ? pattern[index]! : random.pickItem(terms);
  const terms = [pickTerm(INVOCATION_TERMS, 0), pickTerm(OFFSET_TERMS, 1)];
  if (counters.length > 0) terms.push(pickTerm(COUNTER_TERMS, 2).replaceAll('#', random.pickItem(counters)));
  const array = random.pickItem(['tile[', 'tile[', 'tile[', 'data[gl_WorkGroupID.x * 256u + ']);
  const element = `${array}${terms.join(' + ')}]`;
  const statement = random.nextBoolean(0.5) ? `${element} = sum + t;` : `sum = sum * 3u + ${element};`;
  return random.nextBoolean(0.25) ? `if (${random.pickItem(GUARDS)}) ${statement}` : statement;
}

function generateStatements(random: Random, counters: readonly string[], pattern: readonly string[]): string {
  const statements = Array.from({ length: random.nextInteger(1, 3) }, () => {
    if (counters.length === 2 || !random.nextBoolean(0.4))
      return `${generateAccess(random, counters, pattern)} ${random.pickItem(SYNCHRONIZATIONS)}`;
    const counter = `i${counters.length}`;
    const body = generateStatements(random, [...counters, counter], pattern);
    const jump = random.pickItem(['', '', '', 'if (# == 1u) continue;', 'if (# == offset) break;']);
    return `{ uint side# = 0u; ${random.pickItem(LOOP_HEADERS)} {\n${body}\n${jump} side# = 32u - side#; } }`.replaceAll(
      '#',
      counter,
    );
  });
  return statements.join('\n');
}

/** Generates a kernel with a barrier after each access. It has the buffers 0 and 1, and two push constants below 8. */
export function generateIndexKernel(seed: number): IndexKernel {
  const random = new Random(seed);
  const pattern = [INVOCATION_TERMS, OFFSET_TERMS, COUNTER_TERMS].map((terms) => random.pickItem(terms));
  const size = random.pickItem(['local_size_x = 16', 'local_size_x = 4, local_size_y = 4', 'local_size_x_id = 0']);
  const source = `#version 450
layout(${size}) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) restrict buffer Result { uint result[]; };
layout(push_constant) uniform Parameters { uint count, offset; };
shared uint tile[512];
void synchronize() { memoryBarrier(); barrier(); }
void main() {
  uint t = gl_LocalInvocationIndex, sum = 1u;
${generateStatements(random, [], pattern)}
${generateStatements(random, [], pattern)}
  result[gl_WorkGroupID.x * 64u + t] = sum;
}
`;
  return { name: `index-kernel-${seed}`, source, widths: size.includes('_id') ? [8, 16, 40] : [16] };
}
