import { BIT_ENUMERATION_ROWS, VALUE_ENUMERATION_ROWS } from '../src/grammar/grammar.generated.ts';
import { getOperandKind } from '../src/index.ts';

test('searching for one enumerant agrees with parsing them all', () => {
  for (const name of Object.keys({ ...VALUE_ENUMERATION_ROWS, ...BIT_ENUMERATION_ROWS })) {
    const kind = getOperandKind(name);
    const keys = [...kind.enumerants.keys(), 999_999, -1, '', 'Missing', '0', 'Unknown 0;ESSL'];
    const describeEnumerant = (found) => found && [found.name, found.value, found.parameters.map((each) => each.name)];
    expect(keys.map((key) => describeEnumerant(kind.findEnumerant(key)))).toEqual(
      keys.map((key) => describeEnumerant(kind.enumerants.get(key))),
    );
  }
});
