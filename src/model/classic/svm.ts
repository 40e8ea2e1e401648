import { shuffle } from '../fitting/random.ts';
import { type Method, weightedSum } from './method.ts';

const COST = 1;
const MAX_PASSES = 200;
const TOLERANCE = 0.01;

/** Squared hinge loss, by coordinate descent on the dual problem. */
export const linearSvm: Method = {
  fit({ rows, labels, columnCount }, { random }) {
    const weights = new Float64Array(columnCount + 1);
    const score = weightedSum(weights);
    const duals = new Float64Array(rows.length);
    const softness = 1 / (2 * COST);
    const curvatures = rows.map(({ values }) => values.reduce((sum, value) => sum + value * value, 1 + softness));
    const order = [...rows.keys()];
    for (let pass = 0, steepest = TOLERANCE; pass < MAX_PASSES && steepest >= TOLERANCE; pass++) {
      steepest = 0;
      for (const place of shuffle(order, random)) {
        const row = rows[place]!;
        const sign = labels[place] ? 1 : -1;
        const gradient = sign * score(row) - 1 + softness * duals[place]!;
        const change = Math.max(-duals[place]!, -gradient / curvatures[place]!);
        if (change === 0) continue;
        steepest = Math.max(steepest, Math.abs(gradient));
        duals[place]! += change;
        for (let i = 0; i < row.indices.length; i++) weights[row.indices[i]!]! += sign * change * row.values[i]!;
        weights[columnCount]! += sign * change;
      }
    }
    return { parameters: Float32Array.from(weights) };
  },
  open: weightedSum,
};
