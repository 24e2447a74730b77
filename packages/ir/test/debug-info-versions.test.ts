import { parseModule } from '../src/index.ts';

test.each([100, 102])('version %i of the debug information set gives debug records', (version) => {
  const module = parseModule(`fenceline-ir 1
    Capability Shader
    %debug = ExtInstImport "NonSemantic.Shader.DebugInfo.${version}"
    MemoryModel Logical GLSL450
    function %main: void {
    %entry:
      %record: void = ExtInst %debug DebugNoScope
      Return
    }`);
  const { first } = module.functions[0].entryBlock;
  expect(first.opcode).toBe('Return');
  expect(first.debugRecords).toHaveLength(1);
});
