import { chmodSync, symlinkSync } from 'node:fs';
import { useCli } from '../packages/cli/test/support.ts';
import { CLI_PATH, disassembleSpirv, getToolPath, validateSpirv } from './support/index.ts';

const cli = useCli(CLI_PATH);

const SHADER = `#version 450
#include "näme.glsl"
layout(local_size_x = SIZE) in;
uniform uint scale; // private comment
buffer Data { uint data[]; };
void main() {
  data[0] = scale;
  synchronize();
}
`;
const HEADER = '#include "nested.glsl"\nvoid synchronize() {\n  barrier();\n}\n';
const FILES = { 'src/Ü.COMP': SHADER, 'lib/näme.glsl': HEADER, 'lib/nested.glsl': '#define UNUSED 1\n' };
const FLAGS = '-I lib -DSIZE=32';

const toWindowsText = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

test('OpenGL-style source with includes compiles to valid SPIR-V without its text', () => {
  cli.writeFiles(FILES);
  expect(cli.run(`opt src/Ü.COMP -o a.spv ${FLAGS} --passes none --depfile a.d`).status).toBe(0);
  expect(validateSpirv(cli.readFile('a.spv'))).toBeUndefined();
  expect(disassembleSpirv(cli.readFile('a.spv'))).not.toMatch(/private comment|OpLine|OpString|OpModuleProcessed/);
  expect(cli.readText('a.d')).toBe('a.spv: src/Ü.COMP lib/nested.glsl lib/näme.glsl\n');
  expect(cli.listFiles().filter((name) => name.startsWith('fenceline-'))).toEqual([]);

  cli.run(`opt src/Ü.COMP -o g.spv ${FLAGS} --passes none -g`);
  expect(validateSpirv(cli.readFile('g.spv'))).toBeUndefined();
  expect(disassembleSpirv(cli.readFile('g.spv'))).toMatch(/private comment[^]*OpLine/);
});

test("locations name the user's files, with a BOM and CRLF or from standard input too", () => {
  cli.writeFiles(FILES);
  const expected = cli.run(`print src/Ü.COMP ${FLAGS}`).stdout;
  expect(expected).toMatch(/barrier execution=workgroup .* @ "lib\/näme.glsl" 3 /);
  expect(expected).toMatch(/FunctionCall .* @ "src\/Ü.COMP" 8 /);
  expect(cli.run(`print - --stdin-filename src/Ü.COMP ${FLAGS}`, { input: SHADER }).stdout).toBe(expected);
  cli.writeFiles(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, toWindowsText(text)])));
  expect(cli.run(`print src/Ü.COMP ${FLAGS}`).stdout).toBe(expected);
  const absolute = cli.run(['print', cli.getPath('src/Ü.COMP'), '-I', cli.getPath('lib'), '-DSIZE=32']).stdout;
  expect(absolute.replaceAll(`${cli.directory}/`, '')).toBe(expected);
});

test('an error in an included file is located there', () => {
  cli.writeFiles({ ...FILES, 'lib/näme.glsl': HEADER.replace('barrier()', 'missing = 1') });
  const { status, stderr } = cli.run(`info src/Ü.COMP ${FLAGS}`);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^lib\/näme.glsl:3:3: error: 'missing': undeclared identifier\n[^]*> 3 \| {3}missing = 1;/);
});

test('a directory gives its shaders and their variants, and not its headers', () => {
  cli.writeFiles({
    ...FILES,
    'fenceline.config.mjs': `export default { options: { includeDirectories: ['lib'] },
      variants: { '*.COMP': [8, 16].map((SIZE) => ({ name: 'size' + SIZE, defines: { SIZE } })) } };`,
  });
  const sizes = cli.runJson('info .').map(({ variant, entryPoints }) => [variant, entryPoints[0].workgroupSize[0]]);
  expect(sizes).toEqual([
    ['size8', 8],
    ['size16', 16],
  ]);
  expect(cli.run('opt src -o out --output-format spirv').status).toBe(0);
  expect(cli.listFiles('out')).toEqual(['Ü.size16.COMP.spv', 'Ü.size8.COMP.spv']);
});

test('the stage comes from --stage, the name or a pragma, and the target from what the shader needs', () => {
  const source = '#version 450\nvoid main() {}\n';
  cli.writeFiles({
    'a.frag.glsl': source,
    'b.glsl': `${source}#pragma shader_stage(vertex)\n`,
    'c.glsl': source,
    'd.rgen': '#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n',
  });
  const listStages = (args) =>
    cli.runJson(`info ${args}`).map(({ entryPoints, error }) => error ?? entryPoints[0].stage);
  expect(listStages('a.frag.glsl b.glsl c.glsl d.rgen')).toEqual([
    'fragment',
    'vertex',
    expect.stringContaining('--stage'),
    'ray-generation',
  ]);
  expect(listStages('c.glsl --stage compute')).toEqual(['compute']);
  expect(cli.run('print a.frag.glsl --target-env vulkan1.0').stdout).toContain('spirv=1.0');
});

test('a shared block selects the Vulkan version that it needs', () => {
  const block = '#extension GL_EXT_shared_memory_block : require\nshared Tile { uint word; };';
  cli.writeFiles({ 'a.comp': `#version 450\n${block}\nvoid main() { word = 1u; }\n` });
  expect(cli.run('info a.comp')).toMatchObject({ status: 0, stderr: '' });
});

test('info lists the interface, images and discard', () => {
  cli.writeFiles({
    'a.vert':
      '#version 450\nlayout(location = 2) in vec4 corner;\nvoid main() { gl_Position = corner * gl_VertexIndex; }',
    'a.frag': `#version 450
      layout(binding = 0) uniform sampler2D albedo;
      layout(binding = 1, r32ui) uniform uimage2D counts;
      layout(binding = 2, r32ui) uniform uimage2D marks;
      layout(location = 0) out vec4 color;
      vec4 fetch(sampler2D source) { return texture(source, gl_FragCoord.xy); }
      void main() {
        color = fetch(albedo);
        if (imageAtomicAdd(counts, ivec2(0), 1u) > 0u) discard;
        imageStore(marks, ivec2(0), uvec4(1));
      }`,
  });
  const [[vertex], [fragment]] = cli.runJson('info a.vert a.frag').map(({ entryPoints }) => entryPoints);
  expect(vertex).toMatchObject({
    inputs: [{ name: 'corner', location: 2 }],
    outputs: [{ builtIn: 'Position' }],
    systemValues: ['VertexIndex'],
    usesDiscard: false,
  });
  expect(fragment).toMatchObject({ usesDiscard: true, usesAtomics: true, systemValues: ['FragCoord'] });
  expect(fragment.bindings.map(({ name, isRead, isWritten }) => [name, isRead, isWritten])).toEqual([
    ['albedo', true, false],
    ['counts', true, true],
    ['marks', false, true],
  ]);
});

test('an output never replaces the source or a header with SPIR-V', () => {
  cli.writeFiles(FILES);
  for (const name of ['src/Ü.COMP', 'lib/nested.glsl']) {
    expect(cli.run(`opt src/Ü.COMP -o ${name} --output-format spirv ${FLAGS}`).status).toBe(2);
    expect(cli.readText(name)).toBe(FILES[name]);
  }
});

test('glslang is found under its older name, and a missing or crashing one is reported', () => {
  cli.writeFiles({ 'a.comp': '#version 450\nvoid main() {}\n', 'crashing/glslang': '#!/bin/sh\nkill -SEGV $$\n' });
  chmodSync(cli.getPath('crashing/glslang'), 0o755);
  const runWithPath = (name) => cli.run('info a.comp', { env: { PATH: cli.getPath(name) } });
  expect(runWithPath('.').stderr).toMatch(/^a.comp: error: GLSL input needs glslang on PATH/);
  expect(runWithPath('crashing').stderr).toBe('a.comp: error: glslang failed: SIGSEGV\n');
  symlinkSync(getToolPath('glslang'), cli.getPath('glslangValidator'));
  expect(runWithPath('.').status).toBe(0);
});
