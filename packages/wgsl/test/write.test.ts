import { Builder, cloneFunction, specializeModule } from '@fenceline/ir';
import { insertWgslBarrier, readWgsl, writeWgsl } from '../src/index.ts';
import { findInstructions, getBarriers } from './support.ts';

const HEADER = `override size = 64u;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(size) fn main(@builtin(local_invocation_index) i: u32) `;
const SHARED = {
  executionScope: 'workgroup',
  memoryScope: 'workgroup',
  semantics: ['acquire', 'release'],
  modes: ['shared'],
};

/** Applies `change` to the module with this entry point body, and returns the body that is written. */
function editBody(body, change) {
  const module = readWgsl(HEADER + body);
  change({ module, barriers: getBarriers(module), builder: new Builder(module) });
  return writeWgsl(HEADER + body, module).code.slice(HEADER.length);
}

const removeAll = ({ barriers }) => barriers.forEach((barrier) => barrier.remove());
const findLoopHeader = (module) => module.functions[0].blocks.find((block) => block.continueTarget);

describe('removing barriers', () => {
  test.each([
    ['{\n  tile[i] = 1;\n  workgroupBarrier();\n}', '{\n  tile[i] = 1;\n}'],
    ['{\r\n\tworkgroupBarrier ( ) ; \r\n\tstorageBarrier();\r\n}', '{\r\n}'],
    ['{\n  workgroupBarrier(); // why\n}', '{\n  // why\n}'],
    ['{tile[i]=1;workgroupBarrier();textureBarrier();tile[i]=2;}', '{tile[i]=1;tile[i]=2;}'],
    ['{ for (workgroupBarrier(); size < 2; storageBarrier()) {} }', '{ for (; size < 2;) {} }'],
  ])('%j', (body, expected) => {
    expect(editBody(body, removeAll)).toBe(expected);
    expect(editBody(body, () => undefined)).toBe(body);
  });

  test('removes the duplicate that the pass chose', () => {
    const body = '{ workgroupBarrier(); /**/ workgroupBarrier(); }';
    expect(editBody(body, ({ barriers }) => barriers[0].remove())).toBe('{ /**/ workgroupBarrier(); }');
    expect(editBody(body, ({ barriers }) => barriers[1].remove())).toBe('{ workgroupBarrier(); /**/ }');
  });

  test('leaves functions that no entry point calls', () => {
    expect(editBody('{ storageBarrier(); } fn f() { storageBarrier(); }', removeAll)).toBe(
      '{ } fn f() { storageBarrier(); }',
    );
  });

  test('accepts a specialised module', () => {
    const change = (context) => {
      specializeModule(context.module, { size: 1 });
      removeAll(context);
    };
    expect(editBody('{ workgroupBarrier(); }', change)).toBe('{ }');
  });

  test('maps the output to the input', () => {
    const source = 'fn f() {\n  storageBarrier();\n}\n@compute @workgroup_size(1) fn main() { f(); }';
    const module = readWgsl(source);
    getBarriers(module)[0].remove();
    const { map } = writeWgsl(source, module, { fileName: 'a.wgsl' });
    expect(map).toMatchObject({ version: 3, sources: ['a.wgsl'], sourcesContent: [source] });
    // The second line starts 2 lines and -7 columns from the brace that ends the first.
    expect(map.mappings.split(';')[1]).toBe('AAEP');
  });
});

describe('changing barriers', () => {
  const BOTH = '{ storageBarrier(); let a = i + 1; workgroupBarrier(); }';

  test('a combined barrier keeps a statement for each mode', () => {
    const combine = ({ barriers: [first, second] }) => {
      first.modes = first.modes.union(second.modes);
      second.remove();
    };
    expect(editBody(BOTH, combine)).toBe(BOTH);
  });

  test('barriers without modes keep one statement', () => {
    const clear = ({ barriers }) => barriers.forEach((barrier) => barrier.clearMemoryPart());
    expect(editBody(BOTH, clear)).toBe('{ let a = i + 1; workgroupBarrier(); }');
    expect(editBody('{ storageBarrier(); }', clear)).toBe('{ storageBarrier(); }');
  });

  test('another mode becomes another statement', () => {
    const body = '{\n  storageBarrier();\n}';
    expect(editBody(body, ({ barriers }) => (barriers[0].modes = ['shared']))).toBe('{\n  workgroupBarrier();\n}');
    expect(editBody(body, ({ barriers }) => (barriers[0].modes = ['ssbo', 'image']))).toBe(
      '{\n  storageBarrier();\n  textureBarrier();\n}',
    );
  });

  test('a statement stays if one clone of its function needs it', () => {
    const body = '{ f(); f(); } fn f() { workgroupBarrier(); tile[0] = 1; storageBarrier(); }';
    const clone = ({ module, barriers }) => {
      barriers[1].remove();
      findInstructions(module, 'FunctionCall')[1].setOperand(0, cloneFunction(module.functions[1]).declaration);
      barriers[0].remove();
    };
    expect(editBody(body, clone)).toBe('{ f(); f(); } fn f() { workgroupBarrier(); tile[0] = 1; }');
  });
});

describe('inserting barriers', () => {
  const LOOP =
    '{\r\n  for (var k = 0; k < 4; k++) {\r\n    tile[i] += 1;\r\n    workgroupBarrier();\r\n  } // end\r\n  _ = tile[0];\r\n}';

  test('a barrier moves after a loop', () => {
    const sink = ({ module, barriers, builder }) =>
      builder.setCursorAtStart(findLoopHeader(module).mergeBlock).insert(barriers[0].instruction);
    expect(editBody(LOOP, sink)).toBe(
      '{\r\n  for (var k = 0; k < 4; k++) {\r\n    tile[i] += 1;\r\n  } // end\r\n  workgroupBarrier();\r\n  _ = tile[0];\r\n}',
    );
  });

  test('a barrier moves before a loop, past its initializer', () => {
    const hoist = ({ module, barriers, builder }) =>
      builder.setCursorAtEnd(module.functions[0].entryBlock).insert(barriers[0].instruction);
    expect(editBody(LOOP, hoist)).toBe(
      '{\r\n  workgroupBarrier();\r\n  for (var k = 0; k < 4; k++) {\r\n    tile[i] += 1;\r\n  } // end\r\n  _ = tile[0];\r\n}',
    );
  });

  describe.each([
    ['within a statement', 'tile[i] = tile[0];'],
    ['in non-uniform control flow', 'if i == 0 { tile[i] = 1; }'],
    ['where the name is shadowed', 'let workgroupBarrier = 1; _ = tile[0]; tile[i] = 1;'],
  ])('a barrier %s', (_, statement) => {
    const body = `{ workgroupBarrier(); _ = tile[1]; ${statement} }`;
    const insert = ({ module, builder }) =>
      builder.setCursorBefore(findInstructions(module, 'Store')[0]).createBarrier(SHARED);

    test('leaves the original that it replaces', () => {
      expect(editBody(body, (context) => [insert(context), removeAll(context)])).toBe(body);
    });

    test('is an error if it replaces none', () => {
      expect(() => editBody(body, insert)).toThrow(/added a barrier where WGSL does not allow one; write SPIR-V/);
    });
  });
});

describe('other changes', () => {
  const BODY = '{ tile[i] = i + 1; workgroupBarrier(); _ = workgroupUniformLoad(&tile[0]); }';

  test.each([
    ['a removed store', ({ module }) => findInstructions(module, 'Store')[0].remove()],
    [
      'a changed operand',
      ({ module }) => findInstructions(module, 'IAdd')[0].setOperand(1, module.constants.getUint(7)),
    ],
    ['a changed constant', ({ module }) => module.constants.getUint(64).setOperand(0, 65)],
    ['a new decoration', ({ module }) => module.addDecoration(module.variables[0], 'Volatile')],
    ['a removed pinned barrier', ({ barriers }) => barriers[1].remove()],
    ['a device scope', ({ barriers }) => (barriers[0].memoryScope = 'device')],
  ])('%s is an error that names SPIR-V', (_, change) => {
    expect(() => editBody(BODY, change)).toThrow(/cannot write the result as WGSL.*write SPIR-V/);
  });
});

describe('insertWgslBarrier', () => {
  const insertBefore = (body, marker, options) => {
    const lines = (HEADER + body).slice(0, HEADER.length + body.indexOf(marker)).split('\n');
    const location = { line: lines.length, column: lines.at(-1).length + 1 };
    return insertWgslBarrier(HEADER + body, location, options)?.code.slice(HEADER.length);
  };

  test('inserts before the statement, with its indentation', () => {
    expect(insertBefore('{\n\tif size > 1 {\n\t\t_ = tile[0];\n\t}\n}', 'tile', { modes: ['shared', 'ssbo'] })).toBe(
      '{\n\tif size > 1 {\n\t\tworkgroupBarrier();\n\t\tstorageBarrier();\n\t\t_ = tile[0];\n\t}\n}',
    );
  });

  test('moves out of non-uniform control flow', () => {
    expect(insertBefore('{ tile[i] = 1; if i == 0 { _ = tile[9]; } }', 'tile[9]')).toBe(
      '{ tile[i] = 1; workgroupBarrier(); if i == 0 { _ = tile[9]; } }',
    );
  });

  test('returns undefined when no position is uniform', () => {
    expect(insertBefore('{ if i == 0 { return; } _ = tile[9]; }', 'tile[9]')).toBeUndefined();
  });
});
