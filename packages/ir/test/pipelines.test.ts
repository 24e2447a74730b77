import { isInputError, PassManager, runPasses, withOptions } from '../src/index.ts';
import { LOOP_BODY, parseKernel } from './support.ts';

const definePass = (name, run = () => undefined, fields = {}) => ({ name, apiVersion: 1, run, ...fields });
const createModule = (barrierCount = 0) => parseKernel('barrier execution=workgroup\n'.repeat(barrierCount)).module;

const idle = definePass('idle');
const removeFirst = definePass('remove-first', ({ module }) =>
  module.functions[0].entryBlock.first.asBarrier()?.remove(),
);
const POLICIES = { first: () => 1, second: () => 2 };
const configurable = definePass('configurable', ({ options, outputs }) => void (outputs.options = options), {
  options: {
    count: { description: 'A number.', default: 1 },
    isStrict: { description: 'A boolean.', default: false },
    label: { description: 'A string.', default: '' },
    mode: { description: 'A choice.', default: 'fast', choices: ['fast', 'exact'] },
    policy: { description: 'A callback.', default: POLICIES.first, choices: POLICIES },
  },
});
const inner = { name: 'inner', steps: [idle, { point: 'middle' }, removeFirst] };
const PLUGIN = { name: 'test', apiVersion: 1, passes: [configurable], pipelines: [inner] };

/** Returns the name of each pass that ran, with `!` if it made progress. */
function traceRun(pipeline, module, plugins = []) {
  const trace = [];
  const observer = { afterPass: ({ pass }, madeProgress) => trace.push(pass.name + (madeProgress ? '!' : '')) };
  new PassManager([PLUGIN, ...plugins]).run(module, pipeline, { observers: [observer] });
  return trace.join(' ');
}

describe('scheduling', () => {
  test('flattens nested pipelines and fills their points', () => {
    const plugin = { name: 'inserter', apiVersion: 1, insertions: { middle: 'configurable' } };
    expect(traceRun(['inner', [idle]], createModule(1), [plugin])).toBe('idle configurable remove-first! idle');
  });

  test('repeats to a fixed point, and skips a pass that has nothing to do', () => {
    expect(traceRun('repeat(remove-first,idle)', createModule(2))).toBe(
      'remove-first! idle remove-first! idle remove-first',
    );
  });

  test('stops repeating at the limit', () => {
    expect(traceRun('repeat(remove-first,limit=2)', createModule(5))).toBe('remove-first! remove-first!');
  });

  test('an observer can skip a pass', () => {
    expect(runPasses(createModule(1), removeFirst, { observers: [{ beforePass: () => false }] }).madeProgress).toBe(
      false,
    );
  });

  test('skips a pass that does not accept unknown instructions, with a warning', () => {
    const { module } = parseKernel('barrier\nUnknown 60000');
    const { madeProgress, diagnostics } = runPasses(module, removeFirst);
    expect([madeProgress, diagnostics[0].severity]).toEqual([false, 'warning']);
    expect(runPasses(module, { ...removeFirst, acceptsUnknownInstructions: true }).madeProgress).toBe(true);
  });

  test('a diagnostic gets its pass and the location of its instruction', () => {
    const { module, get } = parseKernel('%x: u32 = Not u32(1) @ "a.comp" 2 3');
    const lint = definePass('lint', ({ report }) =>
      report({ severity: 'remark', message: 'found', instruction: get('x') }),
    );
    const [{ passName, location }] = runPasses(module, lint).diagnostics;
    expect([passName, location.line]).toEqual(['lint', 2]);
  });
});

describe('pipeline strings', () => {
  const manager = new PassManager([PLUGIN]);

  test('convert options to the types of their defaults', () => {
    const { outputs } = manager.run(createModule(), 'configurable(count=3, isStrict, label="a,\\"b", policy=second)');
    expect(outputs.options).toEqual({ count: 3, isStrict: true, label: 'a,"b', mode: 'fast', policy: POLICIES.second });
  });

  test.each([
    [inner, 'idle,remove-first'],
    [{ repeat: [idle, { repeat: [inner], limit: 3 }] }, 'repeat(idle,repeat(idle,remove-first,limit=3))'],
    [withOptions(configurable, { count: 1, policy: POLICIES.second }), 'configurable(policy=second)'],
    [withOptions(configurable, { label: 'a (b)\\' }), 'configurable(label="a (b)\\\\")'],
    [withOptions(configurable, { label: 'a\nb' }), 'configurable(label="a\nb")'],
    [withOptions(configurable, { count: Infinity }), 'configurable(count=Infinity)'],
    [[], ''],
  ])('print and parse back: %#', (pipeline, text) => {
    expect(manager.format(pipeline)).toBe(text);
    expect(manager.resolve(text)).toEqual(manager.resolve(pipeline));
  });

  test('cannot name an unregistered callback', () => {
    expect(() => manager.format(withOptions(configurable, { policy: () => 3 }))).toThrow(/not among its named choices/);
  });

  test.each([
    ['missing', 'unknown pass or pipeline "missing": the known ones are configurable, idle, inner, remove-first'],
    ['idle,', 'expected the name of a pass or pipeline at column 6'],
    ['idle idle', 'expected "," at column 6'],
    ['repeat(idle', 'expected "," or ")" at column 12'],
    ['repeat(idle,limit=0)', 'must be a positive integer, not 0'],
    ['repeat('.repeat(40), 'at most 32 nested repeats'],
    ['idle(x=1)', 'pass idle has no option "x": it takes none'],
    ['inner(x=1)', 'pipeline inner takes no options'],
    ['configurable(count=many)', 'must be a number, not "many"'],
    ['configurable(isStrict=1)', 'must be a boolean, not "1"'],
    ['configurable(mode=slow)', 'must be one of fast, exact, not "slow"'],
  ])('reject %s', (text, message) => {
    expect(() => manager.resolve(text)).toThrow(message);
  });
});

describe('registration', () => {
  test.each([
    ['a newer API version', { ...idle, name: 'newer', apiVersion: 2 }, 'upgrade Fenceline'],
    ['a second pass of one name', definePass('idle'), 'is already registered'],
    ['a name that the syntax cannot hold', definePass('a,b'), 'is not a valid pass or pipeline name'],
    ['a value that is not an object', undefined, 'a plugin must be an object'],
  ])('rejects %s', (_name, plugin, message) => {
    expect(() => new PassManager([PLUGIN]).use(plugin)).toThrow(message);
  });

  test('rejects a pipeline that contains itself', () => {
    const plugin = { name: 'cycle', apiVersion: 1, insertions: { middle: 'inner' } };
    expect(() => new PassManager([PLUGIN, plugin]).resolve('inner')).toThrow('pipeline inner contains itself');
  });

  test('belongs to one manager', () => {
    expect([new PassManager([PLUGIN]).passes.length, new PassManager().passes.length]).toEqual([3, 0]);
  });
});

describe('preserved analyses', () => {
  test.each([
    [undefined, 2],
    [['counted'], 1],
    [['control-flow'], 1],
    [['all'], 1],
    [['dominance'], 2],
  ])('a change that preserves %j leads to %i computations', (preserves, expected) => {
    const counted = { name: 'counted', scope: 'module', groups: ['control-flow'], compute: jest.fn() };
    const request = definePass('request', ({ analyses }) => analyses.get('counted'), { analyses: [counted] });
    runPasses(createModule(1), [request, { ...removeFirst, preserves }, request]);
    expect(counted.compute).toHaveBeenCalledTimes(expected);
  });
});

describe('verifying mode names a pass that', () => {
  const addIf = ({ builder }, get) => {
    builder.setCursorAfter(get('lane')).pushIf(builder.constants.getBool(true));
    builder.popIf();
  };
  test.each([
    ['leaves the module invalid', (_context, get) => get('lane').remove(), 'left the module invalid'],
    [
      'bypasses the mutation counter',
      (_context, get) => void (get('next').operands = [get('lane'), get('lane')]),
      'changed the module by assigning',
    ],
    ['does not preserve what it claims', addIf, 'claims to preserve the analysis control-flow-graph'],
    ['throws', () => JSON.parse('{'), 'failed: '],
    ['is asynchronous', () => Promise.reject(new Error('late')), 'returned a promise'],
  ])('%s', (_name, run, message) => {
    const { module, get } = parseKernel(LOOP_BODY);
    const faulty = definePass('faulty', (context) => run(context, get), { preserves: ['control-flow'] });
    expect(() => runPasses(module, [idle, faulty], { verify: true })).toThrow(`pass faulty ${message}`);
  });
});

test('verifying mode blames an invalid input on no pass', () => {
  expect.assertions(2);
  try {
    runPasses(parseKernel('Store %tile u32(1)').module, idle, { verify: true });
  } catch (error) {
    expect(isInputError(error)).toBe(true);
    expect(error.message).toMatch(/^the input is not valid/);
  }
});
