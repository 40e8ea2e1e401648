// A method is the mathematics of a kind: sparse rows in, numbers out. It knows nothing of mail or files.
import type { Features } from '../features.ts';
import type { Random } from '../fitting/random.ts';
import { pick, type Split } from '../fitting/split.ts';
import type { LossCurve } from '../model.ts';

export interface Matrix {
  rows: Features[];
  /** True for spam. */
  labels: boolean[];
  columnCount: number;
}

export interface FitContext {
  random: Random;
  /** Says how much of this fit is done, from 0 to 1. */
  advance(share: number): void;
  /** Rows that the fit must not learn from, for a method that draws a loss curve. */
  validation?: Matrix;
}

export interface Fit {
  parameters: Float32Array;
  lossCurve?: LossCurve;
}

/** Higher is more like spam. To `shares`, which is by column, it adds how far each one moved the score. */
export type RowScorer = (row: Features, shares?: Float32Array) => number;

export interface Method {
  fit(matrix: Matrix, context: FitContext): Fit;
  open(parameters: Float32Array, columnCount: number): RowScorer;
}

export interface CrossFit extends Fit {
  /** For each row, the score from a fit that did not see it. */
  heldOutScores: number[];
}

function subset({ rows, labels, columnCount }: Matrix, places: number[]): Matrix {
  return { rows: pick(rows, places), labels: pick(labels, places), columnCount };
}

/** The context of one of several equal parts of the work. */
export function partOf(context: FitContext, part: number, partCount: number): FitContext {
  return { ...context, advance: (share) => context.advance((part + share) / partCount) };
}

/** Fits once for each fold, and then to every row. */
export function crossFit(method: Method, matrix: Matrix, folds: Split[], context: FitContext): CrossFit {
  const heldOutScores = matrix.rows.map(() => 0);
  let lossCurve: LossCurve | undefined;
  for (const [i, { kept, heldOut }] of folds.entries()) {
    context.advance(i / (folds.length + 1));
    const validation = i === 0 ? subset(matrix, heldOut) : undefined;
    const fit = method.fit(subset(matrix, kept), { ...partOf(context, i, folds.length + 1), validation });
    const score = method.open(fit.parameters, matrix.columnCount);
    for (const place of heldOut) heldOutScores[place] = score(matrix.rows[place]!);
    lossCurve ??= fit.lossCurve;
  }
  const { parameters } = method.fit(matrix, partOf(context, folds.length, folds.length + 1));
  context.advance(1);
  return { parameters, heldOutScores, lossCurve };
}

/** `weights` has one for each column, and then the bias. */
export function weightedSum(weights: Float32Array | Float64Array): RowScorer {
  return ({ indices, values }, shares) => {
    let sum = weights[weights.length - 1]!;
    for (let i = 0; i < indices.length; i++) {
      const share = weights[indices[i]!]! * values[i]!;
      sum += share;
      if (shares) shares[indices[i]!]! += share;
    }
    return sum;
  };
}
