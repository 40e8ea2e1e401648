// How much each message of the corpus counts. The corpus is mostly old mail and mailing lists; users' mail is not.
import { wordsOnly } from './corpus.mjs';
import { languageOf } from './language.mjs';

/** `experts` scales each message. `blend` is the family's whole weight in the second stage, for each class. */
export const FAMILIES = {
  inbox: { experts: 2, blend: 150 },
  modern: { experts: 1, blend: 250 },
  written: { experts: 2, blend: 100 },
  lists: { experts: 1, blend: 200 },
  spamassassin: { experts: 0.5, blend: 70 },
  enron: { experts: 0.3, blend: 30 },
};
const TYPICAL_SOURCE_SIZE = 200;
const MAX_LANGUAGE_BOOST = 5;

/** A function from an item to the sum over the items that share its key. */
function sumBy(items, keyOf, valueOf) {
  const sums = new Map();
  for (const item of items) sums.set(keyOf(item), (sums.get(keyOf(item)) ?? 0) + valueOf(item));
  return (item) => sums.get(keyOf(item)) ?? 0;
}

export async function examplesOf(entries) {
  const sourceSize = sumBy(
    entries,
    ({ source, isSpam }) => source + isSpam,
    () => 1,
  );
  const items = entries.map((entry) => {
    const { subject, textParts } = entry.cleaned;
    entry.language ??= languageOf(
      `${subject} ${textParts.findLast((part) => part.text.length > 50)?.text.slice(0, 3000) ?? ''}`,
    );
    return { ...entry, share: Math.min(1, Math.sqrt(TYPICAL_SOURCE_SIZE / sourceSize(entry))) };
  });
  const languageMass = sumBy(
    items,
    ({ language, isSpam }) => language + isSpam,
    ({ share, family }) => share * FAMILIES[family].experts,
  );
  const familyMass = sumBy(
    items,
    ({ family, isSpam }) => family + isSpam,
    ({ share }) => share,
  );
  const examples = [];
  for (const item of items) {
    const { cleaned: message, isSpam, origin, family, language, share } = item;
    const balance = Math.sqrt(languageMass({ language, isSpam: !isSpam }) / languageMass(item));
    const weight =
      share * FAMILIES[family].experts * Math.max(1 / MAX_LANGUAGE_BOOST, Math.min(MAX_LANGUAGE_BOOST, balance));
    const blendWeight = (FAMILIES[family].blend * share) / familyMass(item);
    const example = { message, isSpam, origin, strata: [family, language], weight, blendWeight, item };
    // Mail without headers is HTML when it is ham and text when it is spam, so such ham also stands in as text.
    if (message.header('from') === undefined && message.textParts.some((part) => part.html)) {
      example.blendWeight /= 2;
      examples.push({ ...example, message: await wordsOnly(message), weight: 0 });
    }
    examples.push(example);
  }
  return examples;
}
