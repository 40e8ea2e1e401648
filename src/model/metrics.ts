export interface Outcome {
  /** Higher is more like spam. */
  score: number;
  isSpam: boolean;
}

export interface Confusion {
  spamCaught: number;
  spamMissed: number;
  hamFlagged: number;
  hamPassed: number;
}

export function confusionAt(outcomes: Outcome[], threshold: number): Confusion {
  const counts = { spamCaught: 0, spamMissed: 0, hamFlagged: 0, hamPassed: 0 };
  for (const { score, isSpam } of outcomes) {
    if (score >= threshold) counts[isSpam ? 'spamCaught' : 'hamFlagged']++;
    else counts[isSpam ? 'spamMissed' : 'hamPassed']++;
  }
  return counts;
}

/** (1-AUC): the share of pairs of a ham and a spam that are ranked wrongly. A tie counts half. */
export function rankingError(outcomes: Outcome[]): number {
  const sorted = outcomes.toSorted((a, b) => a.score - b.score);
  let spamBelow = 0;
  let wrongPairs = 0;
  for (let i = 0; i < sorted.length; ) {
    const { score } = sorted[i]!;
    let spam = 0;
    let ham = 0;
    do sorted[i++]!.isSpam ? spam++ : ham++;
    while (sorted[i]?.score === score);
    wrongPairs += ham * (spamBelow + spam / 2);
    spamBelow += spam;
  }
  return wrongPairs / (spamBelow * (sorted.length - spamBelow));
}

/** The share of spam missed at the lowest threshold that flags at most this share of the ham. */
export function missedAt(outcomes: Outcome[], falsePositiveRate: number): number {
  const ham = outcomes.filter((outcome) => !outcome.isSpam).sort((a, b) => b.score - a.score);
  const cut = ham[Math.floor(ham.length * falsePositiveRate)]?.score ?? Number.NEGATIVE_INFINITY;
  const spam = outcomes.filter((outcome) => outcome.isSpam);
  return spam.filter((outcome) => outcome.score <= cut).length / spam.length;
}

/** `target` is 1 for spam and 0 for ham. */
export function logLoss(logOdds: number, target: number): number {
  return Math.max(logOdds, 0) - target * logOdds + Math.log1p(Math.exp(-Math.abs(logOdds)));
}

export function meanLogLoss(logOdds: ArrayLike<number>, labels: boolean[]): number {
  return labels.reduce((sum, isSpam, place) => sum + logLoss(logOdds[place]!, Number(isSpam)), 0) / labels.length;
}

/** Shares from 0 to 1, beside the counts. */
export interface Measures extends Confusion {
  /** NaN when nothing was called spam. */
  precision: number;
  recall: number;
  f1: number;
  /** The mean of F1 for spam and F1 for ham. */
  macroF1: number;
  accuracy: number;
  rankingError: number;
  missedAtPointOnePercent: number;
  missedAtOnePercent: number;
}

export function measuresOf(outcomes: Outcome[], confusion: Confusion): Measures {
  const { spamCaught, spamMissed, hamFlagged, hamPassed } = confusion;
  const f1Of = (right: number): number => (2 * right) / (2 * right + hamFlagged + spamMissed);
  return {
    ...confusion,
    precision: spamCaught / (spamCaught + hamFlagged),
    recall: spamCaught / (spamCaught + spamMissed),
    f1: f1Of(spamCaught),
    macroF1: (f1Of(spamCaught) + f1Of(hamPassed)) / 2,
    accuracy: (spamCaught + hamPassed) / outcomes.length,
    rankingError: rankingError(outcomes),
    missedAtPointOnePercent: missedAt(outcomes, 0.001),
    missedAtOnePercent: missedAt(outcomes, 0.01),
  };
}
