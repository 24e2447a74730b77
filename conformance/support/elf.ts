const SECTION_TYPE_DYNAMIC_SYMBOLS = 11;
const SECTION_TYPE_NO_BITS = 8;
const SYMBOL_SIZE = 24;
const ELF64_LITTLE_ENDIAN_MAGIC = '\x7fELF\x02\x01';

interface Section {
  type: number;
  address: number;
  offset: number;
  size: number;
  link: number;
}

function readUint64(file: Buffer, offset: number): number {
  return Number(file.readBigUInt64LE(offset));
}

function readSections(file: Buffer): Section[] {
  const tableOffset = readUint64(file, 0x28);
  const headerSize = file.readUInt16LE(0x3a);
  return Array.from({ length: file.readUInt16LE(0x3c) }, (_, index) => {
    const header = tableOffset + index * headerSize;
    return {
      type: file.readUInt32LE(header + 4),
      address: readUint64(file, header + 16),
      offset: readUint64(file, header + 24),
      size: readUint64(file, header + 32),
      link: file.readUInt32LE(header + 40),
    };
  });
}

/** Returns the contents of each dynamic symbol that a little-endian ELF64 library defines, by name. */
export function readDynamicSymbols(file: Buffer): Map<string, Buffer> {
  if (file.toString('latin1', 0, 6) !== ELF64_LITTLE_ENDIAN_MAGIC) {
    throw new Error('The file is not a little-endian ELF64 library.');
  }
  const sections = readSections(file);
  const table = sections.find((section) => section.type === SECTION_TYPE_DYNAMIC_SYMBOLS);
  if (!table) throw new Error('The library has no dynamic symbol table.');

  const symbols = new Map<string, Buffer>();
  for (let entry = table.offset; entry < table.offset + table.size; entry += SYMBOL_SIZE) {
    const sectionIndex = file.readUInt16LE(entry + 6);
    const section = sections[sectionIndex];
    if (sectionIndex === 0 || !section || section.type === SECTION_TYPE_NO_BITS) continue;
    const nameOffset = sections[table.link]!.offset + file.readUInt32LE(entry);
    const name = file.toString('utf8', nameOffset, file.indexOf(0, nameOffset));
    const start = readUint64(file, entry + 8) - section.address + section.offset;
    symbols.set(name, file.subarray(start, start + readUint64(file, entry + 16)));
  }
  return symbols;
}
