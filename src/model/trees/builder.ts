// The one tree builder. Each row has a pull and a weight, and a node's value is its pull over its weight. The pull is
// the label for a tree or a forest, and the gradient of the loss for boosting.
import type { Matrix } from '../classic/method.ts';
import { type Random, shuffle } from '../fitting/random.ts';
import { type BinnedMatrix, binMatrix } from './bins.ts';
import { CHILD, COLUMN, NODE_SIZE, THRESHOLD, VALUE } from './nodes.ts';

/** What a node is worth. A split makes the most of the sum for its two sides. */
type Worth = (pull: number, weight: number) => number;

/** With labels as pulls this ranks splits as Gini impurity does; with gradients it is XGBoost's gain. */
export const squaredPull: Worth = (pull, weight) => (pull * pull) / weight;

export interface TreeRules {
  worth: Worth;
  maxDepth: number;
  /** How many columns are drawn for each split. */
  columnsTried: number;
  /** Added to a node's weight, which draws small nodes towards 0. */
  penalty: number;
  minWeight: number;
  /** Every value is multiplied by this. */
  scale: number;
}

/** The rows from `start` up to `end` of the builder's order. */
interface Branch {
  node: number;
  depth: number;
  start: number;
  end: number;
  /** The histogram already holds these rows. */
  isTallied?: boolean;
}

interface Totals {
  pull: number;
  weight: number;
  /** The number of entries in these rows. */
  entries: number;
  isPure: boolean;
}

/** Rows in this bin of the column, or a higher one, go right. */
interface Cut {
  column: number;
  bin: number;
}

/** A gain or a weight below this is only what rounding left. */
const ROUNDING = 1e-9;

export class TreeBuilder {
  /** By row, to be filled before each tree. A row without weight is left out. */
  readonly pulls: Float64Array;
  readonly weights: Float64Array;
  private readonly matrix: BinnedMatrix;
  private readonly rules: TreeRules;
  private readonly random: Random;
  private readonly columns: number[];
  private readonly nodeOfRow: Int32Array;
  private readonly order: Int32Array;
  /** Pull and weight for each bin. */
  private readonly histogram: Float64Array;
  /** The columns that may have something in the histogram. */
  private tallied: number[] = [];
  /** By column; all zero between nodes. */
  private readonly isTried: Uint8Array;

  constructor(matrix: Matrix, rules: TreeRules, random: Random) {
    this.matrix = binMatrix(matrix);
    this.rules = rules;
    this.random = random;
    this.columns = Array.from({ length: matrix.columnCount }, (_, column) => column);
    this.pulls = new Float64Array(matrix.rows.length);
    this.weights = new Float64Array(matrix.rows.length);
    this.nodeOfRow = new Int32Array(matrix.rows.length);
    this.order = new Int32Array(matrix.rows.length);
    this.histogram = new Float64Array(2 * this.matrix.floors.length);
    this.isTried = new Uint8Array(matrix.columnCount);
  }

  /** Nodes as nodes.ts describes them. */
  grow(): number[] {
    const { maxDepth, columnsTried, penalty, scale } = this.rules;
    let rowCount = 0;
    for (let row = 0; row < this.weights.length; row++) {
      this.nodeOfRow[row] = this.weights[row]! > 0 ? 0 : -1;
      if (this.weights[row]! > 0) this.order[rowCount++] = row;
    }
    const nodes: number[] = Array(NODE_SIZE).fill(0);
    const waiting: Branch[] = [{ node: 0, depth: 0, start: 0, end: rowCount }];
    for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
      const { node, depth, start, end } = branch;
      const totals = this.enter(branch);
      nodes[node + VALUE] = (scale * totals.pull) / (totals.weight + penalty);
      const cut = depth < maxDepth && !totals.isPure ? this.findCut(branch, totals) : undefined;
      if (!cut) continue;
      const left = nodes.length;
      nodes.push(...Array(2 * NODE_SIZE).fill(0));
      nodes[node + COLUMN] = cut.column;
      nodes[node + THRESHOLD] = this.matrix.floors[cut.bin]!;
      nodes[node + CHILD] = left - node;
      const middle = this.divide(branch, cut, left + NODE_SIZE);
      const [smaller, larger] = [
        { node: left, depth: depth + 1, start, end: middle },
        { node: left + NODE_SIZE, depth: depth + 1, start: middle, end },
      ].sort((a, b) => a.end - a.start - (b.end - b.start));
      // A word is in few messages, so taking those out of the histogram is far cheaper than adding up the rest.
      const isTallied = columnsTried >= this.columns.length && depth + 1 < maxDepth;
      if (isTallied) this.subtractRows(smaller!);
      waiting.push(smaller!, { ...larger!, isTallied });
    }
    return nodes;
  }

  /** Marks the rows as this node's, and adds them up. */
  private enter({ node, start, end }: Branch): Totals {
    const { pulls, weights, order, nodeOfRow } = this;
    const { starts } = this.matrix.byRow;
    const first = order[start]!;
    const totals = { pull: 0, weight: 0, entries: 0, isPure: true };
    for (let i = start; i < end; i++) {
      const row = order[i]!;
      nodeOfRow[row] = node;
      totals.pull += pulls[row]!;
      totals.weight += weights[row]!;
      totals.entries += starts[row + 1]! - starts[row]!;
      totals.isPure &&= pulls[row]! * weights[first]! === pulls[first]! * weights[row]!;
    }
    return totals;
  }

  /** When none of the columns drawn can split the rows, as is common with sparse ones, more are drawn. */
  private findCut(branch: Branch, totals: Totals): Cut | undefined {
    if (branch.isTallied) return this.bestCut(totals);
    const { columns, histogram } = this;
    const { firstBins, byColumn } = this.matrix;
    const addLength = (sum: number, column: number): number =>
      sum + byColumn.starts[column + 1]! - byColumn.starts[column]!;
    for (let count = this.rules.columnsTried; ; count *= 4) {
      for (const column of this.tallied)
        for (let i = 2 * firstBins[column]!; i < 2 * firstBins[column + 1]!; i++) histogram[i] = 0;
      const isAll = count >= columns.length;
      const tried = isAll ? columns : shuffle(columns, this.random, count).slice(0, count);
      const isCheaperByColumn = !isAll && tried.reduce(addLength, 0) < totals.entries;
      this.tallied = isCheaperByColumn ? this.tallyColumns(branch, tried) : this.tallyRows(branch, tried);
      const cut = this.bestCut(totals);
      if (cut || isAll) return cut;
    }
  }

  /** Fills the histogram, and gives the columns that may have something in it. */
  private tallyColumns({ node }: Branch, tried: number[]): number[] {
    const { histogram, nodeOfRow, pulls, weights } = this;
    const { starts, crossings, bins } = this.matrix.byColumn;
    for (const column of tried) {
      for (let entry = starts[column]!, end = starts[column + 1]!; entry < end; entry++) {
        const row = crossings[entry]!;
        if (nodeOfRow[row] !== node) continue;
        histogram[2 * bins[entry]!]! += pulls[row]!;
        histogram[2 * bins[entry]! + 1]! += weights[row]!;
      }
    }
    return tried;
  }

  /** The same, by way of the rows. */
  private tallyRows({ start, end }: Branch, tried: number[]): number[] {
    const { histogram, isTried, order } = this;
    const { starts, crossings, bins } = this.matrix.byRow;
    for (const column of tried) isTried[column] = 1;
    const found: number[] = [];
    for (let i = start; i < end; i++) {
      const row = order[i]!;
      const pull = this.pulls[row]!;
      const weight = this.weights[row]!;
      for (let entry = starts[row]!, last = starts[row + 1]!; entry < last; entry++) {
        const column = crossings[entry]!;
        const state = isTried[column]!;
        if (state === 0) continue;
        if (state === 1) {
          isTried[column] = 2;
          found.push(column);
        }
        histogram[2 * bins[entry]!]! += pull;
        histogram[2 * bins[entry]! + 1]! += weight;
      }
    }
    isTried.fill(0);
    return found;
  }

  private subtractRows({ start, end }: Branch): void {
    const { histogram, pulls, weights } = this;
    const { starts, bins } = this.matrix.byRow;
    for (const row of this.order.subarray(start, end)) {
      for (let entry = starts[row]!, last = starts[row + 1]!; entry < last; entry++) {
        histogram[2 * bins[entry]!]! -= pulls[row]!;
        histogram[2 * bins[entry]! + 1]! -= weights[row]!;
      }
    }
  }

  private bestCut({ pull, weight }: Totals): Cut | undefined {
    const { histogram } = this;
    const { firstBins } = this.matrix;
    const { worth, penalty, minWeight } = this.rules;
    let best: Cut | undefined;
    let bestWorth = worth(pull, weight + penalty) + ROUNDING;
    for (const column of this.tallied) {
      let rightPull = 0;
      let rightWeight = 0;
      for (let bin = firstBins[column + 1]! - 1, first = firstBins[column]!; bin >= first; bin--) {
        if (histogram[2 * bin + 1]! < ROUNDING) continue;
        rightPull += histogram[2 * bin]!;
        rightWeight += histogram[2 * bin + 1]!;
        const leftWeight = weight - rightWeight;
        if (rightWeight < minWeight || leftWeight < minWeight) continue;
        const sum = worth(pull - rightPull, leftWeight + penalty) + worth(rightPull, rightWeight + penalty);
        if (sum <= bestWorth) continue;
        bestWorth = sum;
        best = { column, bin };
      }
    }
    return best;
  }

  /** Moves the rows that go right to the end of the branch, and gives where they begin. */
  private divide({ node, start, end }: Branch, cut: Cut, rightNode: number): number {
    const { nodeOfRow, order } = this;
    const { starts, crossings, bins } = this.matrix.byColumn;
    for (let entry = starts[cut.column]!; entry < starts[cut.column + 1]!; entry++) {
      const row = crossings[entry]!;
      if (nodeOfRow[row] === node && bins[entry]! >= cut.bin) nodeOfRow[row] = rightNode;
    }
    let middle = start;
    for (let i = start; i < end; i++) {
      const row = order[i]!;
      if (nodeOfRow[row] === rightNode) continue;
      order[i] = order[middle]!;
      order[middle++] = row;
    }
    return middle;
  }
}
