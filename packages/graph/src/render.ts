import { subgroupDivergenceAnalysis, workgroupDivergenceAnalysis } from '@fenceline/analysis';
import {
  type AnalysisProvider,
  createAnalysisProvider,
  InputError,
  InstructionFormatter,
  type ShaderFunction,
  type ShaderModule,
} from '@fenceline/ir';
import { type BlockLine, describeBlock, type DescriptionContext } from './describe.ts';
import { layOutBlocks, type Size } from './layout.ts';
import { drawBlock, drawDocument, drawEdge, drawGroup, drawText, LINE_HEIGHT, measureLines } from './svg.ts';

/** The layout takes more than linear time, and recurses along the longest path. */
const MAX_BLOCK_COUNT = 1500;
const MARGIN = 16;

const LEGEND: readonly BlockLine[] = [
  { kind: 'label', text: 'Legend' },
  { kind: 'instruction', text: 'dashed block: part of a workgroup may skip it' },
  { kind: 'divergent-branch', text: 'branch that may diverge' },
  { kind: 'barrier', text: 'barrier' },
  { kind: 'divergent-barrier', text: 'control barrier that may be divergent' },
];

/** What to draw. */
export interface GraphOptions {
  /** The name of the only function to draw. By default all are drawn, one under the other. */
  readonly functionName?: string;
  /** Whether to list every instruction, and not only those that synchronise, branch or access shared memory. */
  readonly showsAllInstructions?: boolean;
}

interface Drawing extends Size {
  readonly content: string;
}

function drawFunction(target: ShaderFunction, analyses: AnalysisProvider, context: DescriptionContext): Drawing {
  const divergence = context.workgroupDivergence;
  const lines = new Map(target.blocks.map((block) => [block, describeBlock(block, context)]));
  const sizes = new Map(target.blocks.map((block) => [block, measureLines(lines.get(block)!)]));
  const { width, height, boxes, edges } = layOutBlocks(sizes, analyses.get('dominance', target));
  const graph = [
    ...edges.map((edge) => drawEdge(edge, divergence.isBranchDivergent(edge.source))),
    ...[...boxes].map(([block, box]) => drawBlock(box, lines.get(block)!, !divergence.isUniformControlFlow(block))),
  ];
  const title: BlockLine = { kind: 'label', text: `function ${target.name}` };
  const graphTop = 1.5 * LINE_HEIGHT;
  return {
    width: Math.max(width, measureLines([title]).width),
    height: graphTop + height,
    content: drawText(title, 0, 0) + drawGroup('graph', { x: 0, y: graphTop }, graph.join('')),
  };
}

function selectFunctions(module: ShaderModule, functionName: string | undefined): ShaderFunction[] {
  // glslang appends the signature to a name, as in `load(u1;`.
  const getName = ({ name }: ShaderFunction): string => name.split('(')[0]!;
  const defined = module.functions.filter(({ entryBlock }) => entryBlock);
  const selected = defined.filter(
    (target) => functionName === undefined || [target.name, getName(target)].includes(functionName),
  );
  if (functionName !== undefined && selected.length === 0) {
    throw new InputError(`the module has no function "${functionName}": it has ${defined.map(getName).join(', ')}`);
  }
  const tooLarge = selected.find(({ blocks }) => blocks.length > MAX_BLOCK_COUNT);
  if (tooLarge) {
    throw new InputError(
      `function ${tooLarge.name} has ${tooLarge.blocks.length} blocks, and a drawing holds at most ${MAX_BLOCK_COUNT}`,
    );
  }
  return selected;
}

/**
 * Returns an SVG document with the control-flow graph of each function of `module`. It marks the barriers, and the
 * branches and blocks that may diverge within a workgroup.
 * @throws An `InputError` if a function has more than 1,500 blocks.
 */
export function renderControlFlowGraph(module: ShaderModule, options: GraphOptions = {}): string {
  const functions = selectFunctions(module, options.functionName);
  const analyses = createAnalysisProvider(module);
  const context: DescriptionContext = {
    formatter: new InstructionFormatter(module),
    showsAllInstructions: options.showsAllInstructions ?? false,
    workgroupDivergence: analyses.get(workgroupDivergenceAnalysis),
    subgroupDivergence: analyses.get(subgroupDivergenceAnalysis),
  };
  const legendSize = measureLines(LEGEND);
  const drawings = [
    ...functions.map((target) => drawFunction(target, analyses, context)),
    { ...legendSize, content: drawBlock({ x: 0, y: 0, ...legendSize }, LEGEND, false) },
  ];
  let [width, y, content] = [0, MARGIN, ''];
  for (const [index, drawing] of drawings.entries()) {
    content += drawGroup(index < functions.length ? 'function' : 'legend', { x: MARGIN, y }, drawing.content);
    width = Math.max(width, drawing.width);
    y += drawing.height + 2 * MARGIN;
  }
  return drawDocument({ width: width + 2 * MARGIN, height: y - MARGIN }, content);
}
