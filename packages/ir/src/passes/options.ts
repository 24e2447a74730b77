import { InputError } from '../errors.ts';

/** The declaration of one option of a pass. */
export interface OptionDefinition<Value> {
  /** What the option controls. */
  readonly description: string;
  /** The value when a pipeline gives none. Its type is the option's type. */
  readonly default: Value;
  /** The values that a pipeline string can name: a list of the allowed ones, or names for callbacks and objects. */
  readonly choices?: readonly Value[] | Readonly<Record<string, Value>>;
}

/** The declarations of all options of a pass. */
export type OptionSchema<Options> = { readonly [Key in keyof Options]-?: OptionDefinition<Options[Key]> };

/** Options as a pipeline gives them: each is a value, or the text of one. */
export type OptionValues = Readonly<Record<string, unknown>>;

type UntypedSchema = Readonly<Record<string, OptionDefinition<unknown>>>;

/** Returns the choices of `option` by name. */
export function getOptionChoices({ choices }: OptionDefinition<unknown>): Map<string, unknown> | undefined {
  if (!choices) return undefined;
  return new Map(Array.isArray(choices) ? choices.map((choice) => [String(choice), choice]) : Object.entries(choices));
}

/** Returns the text that gives `option` the value `value` in a pipeline string, if there is one. */
export function formatOptionValue(option: OptionDefinition<unknown> | undefined, value: unknown): string | undefined {
  for (const [name, choice] of (option && getOptionChoices(option)) ?? []) if (choice === value) return name;
  return typeof value === 'function' || typeof value === 'object' ? undefined : String(value);
}

function convertValue(option: OptionDefinition<unknown>, value: unknown): unknown {
  const type = typeof option.default;
  const choices = getOptionChoices(option);
  const isCustom = type === 'function' || type === 'object';
  if (choices && !(isCustom && typeof value === type)) return choices.get(String(value));
  if (typeof value === type) return value;
  if (type === 'boolean') return value === 'true' ? true : value === 'false' ? false : undefined;
  return type === 'number' && typeof value === 'string' && value !== '' && !Number.isNaN(Number(value))
    ? Number(value)
    : undefined;
}

/** Checks `values` against the options of the pass `passName`, converts text, and fills in the defaults. */
export function resolveOptions(passName: string, schema: UntypedSchema, values: OptionValues): OptionValues {
  const resolved = Object.fromEntries(Object.entries(schema).map(([name, option]) => [name, option.default]));
  for (const [name, value] of Object.entries(values)) {
    if (!Object.hasOwn(schema, name)) {
      const names = Object.keys(schema).join(', ');
      throw new InputError(
        `pass ${passName} has no option "${name}": ${names ? `its options are ${names}` : 'it takes none'}`,
      );
    }
    if (value === undefined) continue;
    const option = schema[name]!;
    resolved[name] = convertValue(option, value);
    if (resolved[name] === undefined) {
      const choices = getOptionChoices(option);
      const expected = choices ? `one of ${[...choices.keys()].join(', ')}` : `a ${typeof option.default}`;
      throw new InputError(`option ${name} of pass ${passName} must be ${expected}, not "${String(value)}"`);
    }
  }
  return Object.freeze(resolved);
}
