// Logistic regression on a few dense columns, by Newton's method.
import { logLoss } from '../metrics.ts';
import { probabilityOf } from '../probability.ts';

export interface Regression {
  /** The intercept, then one for each column. */
  weights: number[];
  standardErrors: number[];
}

const MAX_STEPS = 50;
const TOLERANCE = 1e-10;
/** Keeps the equations solvable when a column is constant or repeats another. */
const LEAST_PENALTY = 1e-9;

export function predict(weights: ArrayLike<number>, row: number[]): number {
  return row.reduce((sum, value, column) => sum + value * weights[column + 1]!, weights[0]!);
}

/** Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix. */
function invert(matrix: number[][]): number[][] {
  const rows = matrix.map((row, i) => [...row, ...row.map((_, j) => Number(i === j))]);
  for (const [i, pivotRow] of rows.entries()) {
    const pivot = Math.max(pivotRow[i]!, LEAST_PENALTY);
    for (const j of pivotRow.keys()) pivotRow[j]! /= pivot;
    for (const row of rows) {
      const factor = row === pivotRow ? 0 : row[i]!;
      for (const j of row.keys()) row[j]! -= factor * pivotRow[j]!;
    }
  }
  return rows.map((row) => row.slice(matrix.length));
}

function derivativesAt(
  weights: number[],
  rows: number[][],
  targets: number[],
  penalties: number[],
): { gradient: number[]; curvature: number[][] } {
  const gradient = weights.map((weight, i) => penalties[i]! * weight);
  const curvature = penalties.map((penalty, i) => weights.map((_, j) => (i === j ? penalty : 0)));
  for (const [place, row] of rows.entries()) {
    const probability = probabilityOf(predict(weights, row));
    const terms = [1, ...row];
    for (const [i, term] of terms.entries()) {
      if (term === 0) continue;
      gradient[i]! += (probability - targets[place]!) * term;
      for (let j = 0; j < terms.length; j++) curvature[i]![j]! += probability * (1 - probability) * term * terms[j]!;
    }
  }
  return { gradient, curvature };
}

/** A target is from 0 (ham) to 1 (spam). `penalty` pulls the weights of the columns towards 0. */
export function fitRegression(rows: number[][], targets: number[], penalty = 0): Regression {
  const penalties = [LEAST_PENALTY, ...rows[0]!.map(() => penalty + LEAST_PENALTY)];
  const lossAt = (weights: number[]): number =>
    rows.reduce((sum, row, place) => sum + logLoss(predict(weights, row), targets[place]!), 0) +
    weights.reduce((sum, weight, i) => sum + (penalties[i]! * weight ** 2) / 2, 0);

  let weights = penalties.map(() => 0);
  let loss = lossAt(weights);
  for (let step = 1; ; step++) {
    const { gradient, curvature } = derivativesAt(weights, rows, targets, penalties);
    const covariance = invert(curvature);
    const direction = covariance.map((row) => row.reduce((sum, value, j) => sum + value * gradient[j]!, 0));
    const lossBefore = loss;
    // A full step can overshoot on columns with far outliers.
    for (let length = 1; length > 1e-6 && loss === lossBefore; length /= 2) {
      const tried = weights.map((weight, i) => weight - length * direction[i]!);
      const triedLoss = lossAt(tried);
      if (triedLoss < loss) [weights, loss] = [tried, triedLoss];
    }
    if (step === MAX_STEPS || lossBefore - loss < TOLERANCE * (loss + 1))
      return { weights, standardErrors: covariance.map((row, i) => Math.sqrt(Math.abs(row[i]!))) };
  }
}
