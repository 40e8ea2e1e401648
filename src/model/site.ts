// A site's own weights: a linear correction to the log-odds of whatever base model is in use.
import type { ParsedMessage } from '../mail/parse.ts';
import { extractFeatures } from './features.ts';
import type { ContentScore } from './model.ts';

/** Features are folded into this many weights, which keeps them small enough to store and send after each fit. */
export const SITE_SLOTS = 1 << 19;
/** Two more weights follow the slots. */
export const BIAS_SLOT = SITE_SLOTS;
export const BASE_SLOT = SITE_SLOTS + 1;

/** It is sent to worker threads, so it is plain data, and `weights` fills a SharedArrayBuffer. */
export interface SiteModel {
  /** Part of the cache key, which other sites may share: it differs whenever the scores would. */
  version: string;
  weights: Float32Array;
}

const SMALLEST_REASON = 0.05;

/** What the weights add to the base model's log-odds. */
export function siteCorrection(weights: Float32Array, indices: Int32Array, values: Float32Array, base: number): number {
  let sum = weights[BIAS_SLOT]! + weights[BASE_SLOT]! * base;
  for (let i = 0; i < indices.length; i++) sum += weights[indices[i]! & (SITE_SLOTS - 1)]! * values[i]!;
  return sum;
}

export function applySiteModel(site: SiteModel, message: ParsedMessage, base: ContentScore): ContentScore {
  const { indices, values } = extractFeatures(message);
  const weight = siteCorrection(site.weights, indices, values, base.logOdds);
  if (Math.abs(weight) < SMALLEST_REASON) return base;
  const text = `The mail learned at this site makes it ${weight > 0 ? 'more' : 'less'} likely to be spam.`;
  return { logOdds: base.logOdds + weight, reasons: [...base.reasons, { id: 'site-learning', text, weight }] };
}
