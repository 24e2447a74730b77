import type { Scalar } from '@fenceline/ir';
import { InvalidArgumentError } from 'commander';

/** Returns a parser for an integer option whose value is at least `minimum`. */
export function createIntegerParser(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`Expected an integer of at least ${minimum}.`);
  };
}

/** Collects the values of an option that may be repeated. */
export function appendValue(value: string, previous: readonly string[] = []): string[] {
  return [...previous, value];
}

/** Parses a boolean, an integer or a floating-point number. An integer past 2^53 is a `bigint`. */
function parseScalar(text: string): Scalar {
  if (text === 'true' || text === 'false') return text === 'true';
  const number = text.trim() === '' ? NaN : Number(text);
  if (!Number.isFinite(number)) throw new InvalidArgumentError(`Expected a number, true or false, not "${text}".`);
  return /^(-?\d+|0x[\da-f]+)$/i.test(text) && !Number.isSafeInteger(number) ? BigInt(text) : number;
}

/** Adds `ID=VALUE`, or several with commas between them, to `previous`. */
export function addSpecValues(text: string, previous: Record<string, Scalar> = {}): Record<string, Scalar> {
  const entries = text.split(',').map((assignment) => {
    const match = /^([^=]+)=(.*)$/.exec(assignment);
    if (!match) throw new InvalidArgumentError('Expected ID=VALUE.');
    return [match[1]!, parseScalar(match[2]!)] as const;
  });
  return { ...previous, ...Object.fromEntries(entries) };
}

/** Adds `NAME` or `NAME=VALUE` to `previous`. */
export function addDefine(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const match = /^([A-Za-z_]\w*(?:\([^)]*\))?)(?:=(.*))?$/.exec(text);
  if (!match) throw new InvalidArgumentError('Expected NAME or NAME=VALUE.');
  return { ...previous, [match[1]!]: match[2] ?? '1' };
}
