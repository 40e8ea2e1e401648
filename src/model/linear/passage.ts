// The features cover only the beginning of the shown text. This looks through all the rest, so padding hides nothing.
import type { Evidence } from '../features.ts';
import { WINDOW, Words } from '../text/words.ts';
import { IndexSet, pairIndex, scoreGroup, wordIndex } from '../vector.ts';
import { WEIGHT_UNIT } from './experts.ts';

/** What each word costs a passage, so that it does not run on through words that say nothing. */
const TOLL = 0.05 / WEIGHT_UNIT;
const MIN_WORDS = 12;
/** Shorter shown text is judged as a whole. */
const MIN_PADDED_LENGTH = 3000;

export interface Passage {
  text: string;
  /** The wording expert's verdict on it. */
  margin: number;
}

const scratch = new Words();
const set = new IndexSet();

/** The run of words with the greatest sum of weights (Kadane's algorithm). */
function worstRun({ count, hashes }: Words, weights: Int8Array): [from: number, to: number] {
  let best = 0;
  let bestFrom = 0;
  let bestTo = 0;
  for (let i = 0, from = 0, sum = 0; i < count; i++) {
    sum += weights[wordIndex(hashes[i]!)]! + (i > from ? weights[pairIndex(hashes[i - 1]!, hashes[i]!)]! : 0) - TOLL;
    if (sum <= 0) {
      sum = 0;
      from = i + 1;
    } else if (sum > best) {
      best = sum;
      bestFrom = from;
      bestTo = i + 1;
    }
  }
  return [bestFrom, bestTo];
}

/** The passage that reads most like spam, if any beats `margin`. */
export function worstPassage({ facts, findings }: Evidence, weights: Int8Array, margin: number): Passage | undefined {
  const { shown, alternative, hidden } = facts.reading;
  const isAlternativeAlike =
    alternative.length < WINDOW + 4 * shown.length &&
    facts.bodyWords.count >= 10 &&
    !findings.some(({ id }) => id === 'differing-alternative');
  let worst: Passage | undefined;
  for (const text of [shown.length < MIN_PADDED_LENGTH ? '' : shown, isAlternativeAlike ? '' : alternative, hidden]) {
    for (let start = 0; start < text.length; start += WINDOW) {
      const words = start === 0 && text === shown ? facts.bodyWords : scratch.read(text, start);
      const [from, to] = worstRun(words, weights);
      if (to - from < MIN_WORDS) continue;
      set.addWords(words, from, to);
      const found = scoreGroup(set.drain(), weights) * WEIGHT_UNIT;
      if (found > (worst?.margin ?? margin))
        worst = { text: text.slice(words.starts[from], words.ends[to - 1]), margin: found };
    }
  }
  return worst;
}
