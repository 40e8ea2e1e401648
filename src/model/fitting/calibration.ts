import { fitRegression } from './regression.ts';

/** Turns the scores of one or more methods into log-odds: an offset, then a slope for each. */
export type Calibration = number[];

/** Keeps the order of the scores, even when a handful of samples speaks against it. */
const LEAST_SLOPE = 1e-3;
/** Scores that hardly differ would otherwise get an enormous slope. */
const PENALTY = 1e-3;

/** Platt scaling. The scores of each sample must come from fits that did not see it. */
export function fitCalibration(scores: number[][], labels: boolean[]): Calibration {
  const spamCount = labels.filter(Boolean).length;
  const hamCount = labels.length - spamCount;
  // Targets short of 0 and 1 keep a small, perfectly sorted sample from giving certainty.
  const targets = labels.map((isSpam) => (isSpam ? (spamCount + 1) / (spamCount + 2) : 1 / (hamCount + 2)));
  const { weights } = fitRegression(scores, targets, PENALTY);
  const slopes = weights.slice(1);
  if (slopes.some((slope) => slope >= LEAST_SLOPE)) return weights;
  return [Math.log(spamCount / hamCount), ...slopes.map(() => LEAST_SLOPE)];
}
