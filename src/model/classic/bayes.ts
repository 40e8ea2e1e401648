// Naive Bayes, multinomial and Gaussian.
import { type Matrix, type Method, weightedSum } from './method.ts';

interface ClassTotals {
  count: number;
  /** By column. */
  sums: Float64Array;
  squares: Float64Array;
}

function totalsOf({ rows, labels, columnCount }: Matrix, isSpam: boolean): ClassTotals {
  const totals = { count: 0, sums: new Float64Array(columnCount), squares: new Float64Array(columnCount) };
  for (const [place, { indices, values }] of rows.entries()) {
    if (labels[place] !== isSpam) continue;
    totals.count++;
    for (let i = 0; i < indices.length; i++) {
      totals.sums[indices[i]!]! += values[i]!;
      totals.squares[indices[i]!]! += values[i]! ** 2;
    }
  }
  return totals;
}

/** `alpha` is added to every count. */
export function multinomialBayes(alpha: number): Method {
  const logShares = ({ sums }: ClassTotals): Float64Array => {
    const total = sums.reduce((sum, value) => sum + value + alpha, 0);
    return sums.map((value) => Math.log((value + alpha) / total));
  };
  return {
    fit(matrix) {
      const ham = totalsOf(matrix, false);
      const spam = totalsOf(matrix, true);
      const inHam = logShares(ham);
      const weights = logShares(spam).map((inSpam, column) => inSpam - inHam[column]!);
      return { parameters: Float32Array.from([...weights, Math.log(spam.count / ham.count)]) };
    },
    open(parameters) {
      const score = weightedSum(parameters);
      // Words are not independent, so a long message overstates its case. A straight line could not calibrate that.
      return (row, shares) => Math.asinh(score(row, shares));
    },
  };
}

/** This share of the widest variance is added to all, since a word that one class never uses has none. */
const VARIANCE_FLOOR = 1e-9;
/** Such a word then gives log-odds in the billions, which say no more than this does. */
const CERTAINTY = 30;

function momentsOf({ count, sums, squares }: ClassTotals): { means: Float64Array; variances: Float64Array } {
  const means = sums.map((sum) => sum / count);
  return { means, variances: squares.map((sum, column) => Math.max(0, sum / count - means[column]! ** 2)) };
}

/** The log-odds are a quadratic in each count. Saved are two factors for each column, and then the constant. */
export const gaussianBayes: Method = {
  fit(matrix) {
    const classes = [false, true].map((isSpam) => {
      const totals = totalsOf(matrix, isSpam);
      return { sign: isSpam ? 1 : -1, count: totals.count, ...momentsOf(totals) };
    });
    const widest = classes.flatMap(({ variances }) => [...variances]).reduce((a, b) => Math.max(a, b), 0);
    const factors = new Float64Array(2 * matrix.columnCount + 1);
    let constant = 0;
    for (const { sign, count, means, variances } of classes) {
      constant += sign * Math.log(count);
      for (const [column, mean] of means.entries()) {
        const variance = variances[column]! + VARIANCE_FLOOR * (widest || 1);
        factors[2 * column]! += (sign * mean) / variance;
        factors[2 * column + 1]! -= sign / (2 * variance);
        constant -= (sign * (Math.log(variance) + mean ** 2 / variance)) / 2;
      }
    }
    factors[2 * matrix.columnCount] = constant;
    return { parameters: Float32Array.from(factors) };
  },
  open(factors, columnCount) {
    return ({ indices, values }, shares) => {
      let sum = factors[2 * columnCount]!;
      for (const [i, column] of indices.entries()) {
        const share = (factors[2 * column]! + factors[2 * column + 1]! * values[i]!) * values[i]!;
        sum += share;
        if (shares) shares[column]! += share;
      }
      return Math.max(-CERTAINTY, Math.min(CERTAINTY, sum));
    };
  },
};
