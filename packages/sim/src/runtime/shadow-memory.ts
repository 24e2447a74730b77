import { SimulationAbort } from '../errors.ts';
import type { Region } from './region.ts';

// A record is one access. A cell starts with the record of its last plain write, and then heads two lists of records.
export const INVOCATION = 0;
export const TIME = 1;
export const SITE = 2;
export const READS = 3;
export const ATOMICS = 4;
export const NEXT = 3;
/** Describes a record and all after it: their number, their atomic families and these flags. */
export const SUMMARY = 4;
export const FAMILY_MASK = (1 << 12) - 1;
export const MIXES_WORKGROUPS = 1 << 12;
export const HAS_NARROW_SCOPE = 1 << 13;
export const LENGTH_SHIFT = 14;

const RECORD_SIZE = 5;
const PAGE_SHIFT = 5;
const PAGE_SIZE = RECORD_SIZE << PAGE_SHIFT;
const MAX_WORD_COUNT = 1 << 26;

/** The access history of all regions, in one array. Position 0 is the null record, and time 0 means no access. */
export class ShadowMemory {
  words = new Int32Array(1 << 14);
  private usedCount = RECORD_SIZE;
  private freeRecord = 0;

  /** Returns the position of the cell with `cellIndex` in `region`. It may replace {@link words}. */
  getCell(region: Region, cellIndex: number): number {
    const pageIndex = cellIndex >> PAGE_SHIFT;
    const page =
      (pageIndex < region.pageTable.length && region.pageTable[pageIndex]) || this.addPage(region, pageIndex);
    return page + (cellIndex & ((1 << PAGE_SHIFT) - 1)) * RECORD_SIZE;
  }

  /** Returns the position of an unused record. It may replace {@link words}. */
  allocateRecord(): number {
    const record = this.freeRecord;
    if (record === 0) return this.allocate(RECORD_SIZE);
    this.freeRecord = this.words[record + NEXT]!;
    return record;
  }

  /** Frees the list that starts at `first`. */
  freeList(first: number): void {
    const { words } = this;
    let last = first;
    while (words[last + NEXT] !== 0) last = words[last + NEXT]!;
    words[last + NEXT] = this.freeRecord;
    this.freeRecord = first;
  }

  /** Keeps, of the list at `first`, only the newest record of each invocation and site. */
  compactList(first: number, siteCount: number): void {
    const { words } = this;
    const keys = new Set<number>();
    for (let previous = 0, record = first; record !== 0; record = words[previous + NEXT]!) {
      const key = words[record + INVOCATION]! * siteCount + words[record + SITE]!;
      if (keys.has(key)) {
        words[previous + NEXT] = words[record + NEXT]!;
        words[record + NEXT] = 0;
        this.freeList(record);
      } else {
        keys.add(key);
        previous = record;
      }
    }
    words[first + SUMMARY]! &= (1 << LENGTH_SHIFT) - 1;
  }

  private addPage(region: Region, pageIndex: number): number {
    if (pageIndex >= region.pageTable.length) {
      const pageTable = new Int32Array(2 * pageIndex + 16);
      pageTable.set(region.pageTable);
      region.pageTable = pageTable;
    }
    return (region.pageTable[pageIndex] = this.allocate(PAGE_SIZE));
  }

  private allocate(wordCount: number): number {
    if (this.usedCount + wordCount > this.words.length) {
      if (this.words.length >= MAX_WORD_COUNT) {
        throw new SimulationAbort('limit', `the access history exceeds ${MAX_WORD_COUNT >> 18} MiB`);
      }
      const words = new Int32Array(4 * this.words.length);
      words.set(this.words);
      this.words = words;
    }
    this.usedCount += wordCount;
    return this.usedCount - wordCount;
  }
}
