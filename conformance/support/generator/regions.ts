import type { MemoryMode } from './hazards.ts';

/** Memory that one workgroup shares, divided into one slot for each invocation. */
export interface Region {
  mode: MemoryMode;
  declaration: string;
  /** Returns the `uint` lvalues of a slot. */
  getCells(slot: string): string[];
  /** For a region of vectors, returns the `uvec4` lvalue of a slot. */
  getVector?(slot: string): string;
}

/** The binding of each buffer. `exchangeAlias` is the buffer of `exchange` again. */
export const BINDINGS = { source: 0, result: 1, exchange: 2, exchangeAlias: 3, vectors: 4, messages: 5 };

/** Returns the declaration of a buffer that holds one runtime array. */
export function declareBuffer(name: keyof typeof BINDINGS, qualifier = '', elementType = 'uint'): string {
  const storage = `${qualifier} buffer`.trim();
  return `layout(std430, binding = ${BINDINGS[name]}) ${storage} ${name}Block { ${elementType} ${name}[]; };`;
}

function createVectorRegion(mode: MemoryMode, declaration: string, getVector: (slot: string) => string): Region {
  return { mode, declaration, getVector, getCells: (slot) => [...'xyzw'].map((name) => `${getVector(slot)}.${name}`) };
}

/** Returns one region for each layout of workgroup memory. */
export function createWorkgroupRegions(size: number): Region[] {
  const mode = 'workgroup';
  return [
    { mode, declaration: `shared uint tile[${size}];`, getCells: (slot) => [`tile[${slot}]`] },
    { mode, declaration: `shared uint scratch[${size}];`, getCells: (slot) => [`scratch[${slot}]`] },
    {
      mode,
      declaration: `shared uint planes[2][${size}];`,
      getCells: (slot) => [`planes[0][${slot}]`, `planes[1][${slot}]`],
    },
    {
      mode,
      declaration: `shared Record records[${size}];`,
      getCells: (slot) => [`records[${slot}].key`, `records[${slot}].pair.y`],
    },
    createVectorRegion(mode, `shared uvec4 quads[${size}];`, (slot) => `quads[${slot}]`),
  ];
}

/** Returns a region with two adjacent words a slot. Each access uses the binding that `pickName` returns. */
export function createExchangeRegion(size: number, declaration: string, pickName: () => string): Region {
  const getCell = (slot: string, offset: number): string =>
    `${pickName()}[(gl_WorkGroupID.x * ${size}u + ${slot}) * 2u + ${offset}u]`;
  return { mode: 'buffer', declaration, getCells: (slot) => [getCell(slot, 0), getCell(slot, 1)] };
}

/** Returns a region of vectors in a buffer. */
export function createBufferVectorRegion(size: number, qualifier: string): Region {
  const declaration = declareBuffer('vectors', qualifier, 'uvec4');
  return createVectorRegion('buffer', declaration, (slot) => `vectors[gl_WorkGroupID.x * ${size}u + ${slot}]`);
}
