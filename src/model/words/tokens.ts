import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';
import { eng } from 'stopword';

/** `words` are runs of letters and digits. `stems` are Porter stems of the runs of letters, less stop words. */
export type TokenStyle = 'words' | 'stems' | 'stems and placeholders';

const WORD = /[\p{L}\p{N}]{2,30}/gu;
const LETTERS = /\p{L}{2,30}/gu;
/** The first that matches wins. Every repeat is bounded, so that time stays linear. */
const PLACEHOLDERS = {
  address: /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/,
  link: /(?:https?:\/\/|www\.)\S{1,2000}/,
  money: /[$£€¥](?: ?\d[\d,.]{0,15})?|\d[\d,.]{0,15} ?[$£€¥]/,
  phone: /\+?\d(?:[ .()-]{0,2}\d){8,14}/,
  number: /\d[\d,.]{0,30}/,
};
const PLACEHOLDER_NAMES = Object.keys(PLACEHOLDERS);
const PLACEHOLDER_OR_LETTERS = new RegExp(
  [...Object.values(PLACEHOLDERS), LETTERS].map(({ source }) => `(${source})`).join('|'),
  'gu',
);

const STOP_WORDS = new Set(eng);
/** Empty for a stop word. */
const stems = new LRUCache<string, string>({ max: 50_000 });

function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    // V8 keeps a whole message alive for as long as a slice of it is, so the cache holds a copy.
    const copy = Buffer.from(word).toString();
    stem = STOP_WORDS.has(copy) ? '' : stemmer(copy);
    stems.set(copy, stem);
  }
  return stem;
}

function placeholderOrStem(match: RegExpMatchArray): string {
  const name = PLACEHOLDER_NAMES[match.indexOf(match[0], 1) - 1];
  return name ? `<${name}>` : stemOf(match[0]);
}

export function tokensOf(text: string, style: TokenStyle): string[] {
  const lowered = text.toLowerCase();
  if (style === 'words') return lowered.match(WORD) ?? [];
  if (style === 'stems') return (lowered.match(LETTERS) ?? []).map(stemOf).filter(Boolean);
  return Array.from(lowered.matchAll(PLACEHOLDER_OR_LETTERS), placeholderOrStem).filter(Boolean);
}
