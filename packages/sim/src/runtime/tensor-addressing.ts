/** The value of a tensor layout of SPV_NV_tensor_addressing. Each array has one entry for each dimension. */
export interface TensorLayout {
  readonly blockSizes: readonly number[];
  readonly dimensions: readonly number[];
  readonly strides: readonly number[];
  readonly offsets: readonly number[];
  readonly spans: readonly number[];
  readonly clampMode: number;
  readonly clampValue: number;
}

/** The value of a tensor view. */
export interface TensorView {
  readonly permutation: readonly number[];
  /** Absent where the view takes the layout's spans. */
  readonly dimensions: readonly number[] | undefined;
  readonly strides: readonly number[] | undefined;
  /** The row offset, the row span, the column offset and the column span. */
  readonly clip: readonly number[];
}

/** The position of a matrix element in a tensor. */
export interface TensorPosition {
  /** The index of the block, or of the element in a tensor without blocks. */
  readonly index: number;
  readonly blockCoordinates: readonly number[];
  readonly coordinatesInBlock: readonly number[];
}

const ClampMode = { undefined: 0, constant: 1, clampToEdge: 2, repeat: 3 } as const;

function getPackedStrides(sizes: readonly number[]): number[] {
  return sizes.map((_, dimension) => sizes.slice(dimension + 1).reduce((product, size) => product * size, 1));
}

/** Returns the initial layout with `dimensionCount` dimensions. */
export function createTensorLayout(dimensionCount: number, clampMode: number): TensorLayout {
  const zeros = new Array<number>(dimensionCount).fill(0);
  return {
    blockSizes: zeros.map(() => 1),
    dimensions: zeros,
    strides: zeros,
    offsets: zeros,
    spans: zeros,
    clampMode,
    clampValue: 0,
  };
}

/** Returns the initial view with `permutation`. */
export function createTensorView(permutation: readonly number[]): TensorView {
  return { permutation, dimensions: undefined, strides: undefined, clip: [0, -1, 0, -1] };
}

type Update<Value> = (value: Value, ...operands: number[]) => Value;

/** The instructions that derive one layout or view from another. */
export const TENSOR_UPDATES: Readonly<Record<string, Update<TensorLayout> | Update<TensorView>>> = {
  TensorLayoutSetBlockSizeNV: (layout: TensorLayout, ...blockSizes: number[]) => ({ ...layout, blockSizes }),
  TensorLayoutSetStrideNV: (layout: TensorLayout, ...strides: number[]) => ({ ...layout, strides }),
  TensorLayoutSetClampValueNV: (layout: TensorLayout, clampValue: number) => ({ ...layout, clampValue }),
  TensorLayoutSetDimensionNV: (layout: TensorLayout, ...dimensions: number[]) => ({
    ...layout,
    dimensions,
    spans: dimensions,
    offsets: dimensions.map(() => 0),
    strides: getPackedStrides(dimensions.map((size, dimension) => Math.ceil(size / layout.blockSizes[dimension]!))),
  }),
  TensorLayoutSliceNV: (layout: TensorLayout, ...pairs: number[]) => ({
    ...layout,
    offsets: layout.offsets.map((offset, dimension) => (offset + pairs[2 * dimension]!) | 0),
    spans: layout.spans.map((_, dimension) => pairs[2 * dimension + 1]!),
  }),
  TensorViewSetDimensionNV: (view: TensorView, ...dimensions: number[]) => ({
    ...view,
    dimensions,
    strides: getPackedStrides(dimensions),
  }),
  TensorViewSetStrideNV: (view: TensorView, ...strides: number[]) => ({ ...view, strides }),
  TensorViewSetClipNV: (view: TensorView, ...clip: number[]) => ({ ...view, clip }),
};

/** Returns the linear index in the layout's span of a matrix element, or -1 if `view` clips it. */
export function applyTensorView(
  layout: TensorLayout,
  view: TensorView,
  row: number,
  column: number,
  columnCount: number,
): number {
  const [rowOffset, rowSpan, columnOffset, columnSpan] = view.clip as [number, number, number, number];
  if (
    row < rowOffset ||
    row - rowOffset >= rowSpan >>> 0 ||
    column < columnOffset ||
    column - columnOffset >= columnSpan >>> 0
  )
    return -1;
  const dimensions = view.dimensions ?? layout.spans;
  const strides = view.strides ?? getPackedStrides(dimensions);
  let remainder = (row - rowOffset) * Math.min(columnCount, columnSpan >>> 0) + column - columnOffset;
  let index = 0;
  for (let position = view.permutation.length - 1; position >= 0; position--) {
    const dimension = view.permutation[position]!;
    index += (remainder % dimensions[dimension]!) * strides[dimension]!;
    remainder = Math.floor(remainder / dimensions[dimension]!);
  }
  return index;
}

function clampCoordinate(coordinate: number, size: number, clampMode: number): number {
  if (clampMode === ClampMode.clampToEdge) return Math.min(Math.max(coordinate, 0), size - 1);
  const period = clampMode === ClampMode.repeat ? size : 2 * size - 2;
  const wrapped = ((coordinate % period) + period) % period || 0;
  return wrapped < size ? wrapped : period - wrapped;
}

/** Locates the element with `spanIndex`. Returns nothing where a load gives the clamp value or a store is discarded. */
export function locateTensorElement(
  layout: TensorLayout,
  spanIndex: number,
  isStore: boolean,
): TensorPosition | undefined {
  const { spans, offsets, dimensions, blockSizes, strides, clampMode } = layout;
  const [blockCoordinates, coordinatesInBlock] = [[...spans], [...spans]];
  let [remainder, index] = [spanIndex, 0];
  for (let dimension = spans.length - 1; dimension >= 0; dimension--) {
    let coordinate = (remainder % spans[dimension]!) + offsets[dimension]!;
    remainder = Math.floor(remainder / spans[dimension]!);
    if (!(coordinate >= 0 && coordinate < dimensions[dimension]!) && clampMode !== ClampMode.undefined) {
      if (isStore || clampMode === ClampMode.constant) return undefined;
      coordinate = clampCoordinate(coordinate, dimensions[dimension]!, clampMode);
    }
    blockCoordinates[dimension] = (coordinate / blockSizes[dimension]!) | 0;
    coordinatesInBlock[dimension] = (coordinate % blockSizes[dimension]!) | 0;
    index += blockCoordinates[dimension]! * strides[dimension]!;
  }
  return { index, blockCoordinates, coordinatesInBlock };
}
