/** One figure of one tool. */
export interface Measurement {
  tool: string;
  value: number;
  /** Marks a tool that Fenceline is compared with. */
  isPeer?: boolean;
}

/** The figures of several tools for one workload, measured in one run. */
export interface Comparison {
  workload: string;
  unit: string;
  higherIsBetter: boolean;
  measurements: Measurement[];
}

/** What a suite receives from the command line. */
export interface SuiteContext {
  /** Returns a seeded sample of `items` under `--sample N`, and otherwise all of them. */
  sampleInputs<Item>(items: readonly Item[]): Item[];
}

/** The default export of a file in `bench/suites`. The file's name is the suite's name. */
export interface Suite {
  title: string;
  /** Markdown that says what is measured, and how the peers are configured. */
  method: string;
  run(context: SuiteContext): Comparison[] | Promise<Comparison[]>;
}

/** One run of a suite, as stored in `bench/results`. */
export interface SuiteResult {
  title: string;
  method: string;
  command: string;
  hardware: string;
  comparisons: Comparison[];
}

/** Returns how many times better `measurement` is than the best peer, or `undefined` if there is no peer. */
export function computeSpeedup(
  { measurements, higherIsBetter }: Comparison,
  measurement: Measurement,
): number | undefined {
  const ratios = measurements
    .filter(({ isPeer }) => isPeer)
    .map((peer) => (higherIsBetter ? measurement.value / peer.value : peer.value / measurement.value));
  return ratios.length > 0 ? Math.min(...ratios) : undefined;
}
