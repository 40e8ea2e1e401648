// Fits a site's weights: logistic regression on top of the base log-odds, by dual coordinate ascent.
import type { Features } from './features.ts';
import { probabilityOf } from './probability.ts';
import { BASE_SLOT, BIAS_SLOT, SITE_SLOTS, siteCorrection } from './site.ts';

export interface SiteExample extends Features {
  baseLogOdds: number;
  isSpam: boolean;
}

/** With fewer of either label, what all mail has in common would be taken for a mark of the other. */
export const MIN_OF_EACH_LABEL = 10;
export const T = { cost: 10, imbalance: 2, epochs: 10, bias: 0.1, base: 0, margin: 0 };

export function fitSiteWeights(examples: SiteExample[]): Float32Array | undefined {
  const spamCount = examples.filter(({ isSpam }) => isSpam).length;
  const fewer = Math.min(spamCount, examples.length - spamCount);
  if (fewer < MIN_OF_EACH_LABEL) return undefined;
  const costOf = (count: number): number => T.cost * Math.min(1, (T.imbalance * fewer) / count);
  const costs = [costOf(examples.length - spamCount), costOf(spamCount)];
  const weights = new Float32Array(SITE_SLOTS + 2);
  const duals = new Float64Array(examples.length);
  for (let epoch = 0; epoch < T.epochs; epoch++) {
    for (let step = 0; step < examples.length; step++) {
      const n = ((step + epoch) * 1_000_003) % examples.length;
      const { indices, values, baseLogOdds, isSpam } = examples[n]!;
      const sign = isSpam ? 1 : -1;
      const cost = costs[Number(isSpam)]!;
      let norm = T.bias + T.base * baseLogOdds ** 2;
      for (let i = 0; i < values.length; i++) norm += values[i]! ** 2;
      const margin = sign * (baseLogOdds + siteCorrection(weights, indices, values, baseLogOdds)) - T.margin;
      const dual = solveDual(margin - duals[n]! * norm, norm, cost);
      const change = sign * (dual - duals[n]!);
      duals[n] = dual;
      for (let i = 0; i < indices.length; i++) weights[indices[i]! & (SITE_SLOTS - 1)]! += change * values[i]!;
      weights[BIAS_SLOT]! += change * T.bias;
      weights[BASE_SLOT]! += change * T.base * baseLogOdds;
    }
  }
  return weights;
}

function solveDual(marginWithout: number, norm: number, cost: number): number {
  let [low, high] = [0, cost];
  for (let i = 0; i < 20; i++) {
    const middle = (low + high) / 2;
    if (middle > cost * probabilityOf(-marginWithout - middle * norm)) high = middle;
    else low = middle;
  }
  return low;
}
