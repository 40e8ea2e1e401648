// The one feature extractor, for training, serving and learning at a site.
import { hashText, joinHashes } from '../mail/hash.ts';
import type { ParsedMessage } from '../mail/parse.ts';
import { SIGNALS } from './signals/all.ts';
import { type Facts, factsOf } from './signals/facts.ts';
import { findPhrases, type Phrases } from './signals/phrases.ts';
import { type Note, noteHeaders, noteLinks, noteMarkup } from './traits.ts';
import { GROUPS, type GroupName, IndexSet, indexIn, valueInGroupOf, wordIndex } from './vector.ts';

export { FEATURE_COUNT } from './vector.ts';

/** Changes whenever an index or value would: weights trained under another version mean nothing. */
export const FEATURE_VERSION = 1;

/** Sparse. Indices are distinct and below FEATURE_COUNT. The arrays are the caller's to keep, but not to change. */
export interface Features {
  indices: Int32Array;
  values: Float32Array;
}

export interface Finding {
  id: string;
  text: string;
  /** What its weight is multiplied by. */
  strength: number;
  words?: string[];
}

export interface Evidence {
  facts: Facts;
  findings: Finding[];
  /** Every group's indices, one after the other, and a view of each. */
  indices: Int32Array;
  groups: Record<GroupName, Int32Array>;
}

export const X = {len: 200, dil: 0.5, cap: 2.5, pow: 0.6};
const IN_SUBJECT = hashText('subject');
const set = new IndexSet();
let last: Evidence | undefined;

function addWording({ subjectWords, bodyWords }: Facts): void {
  set.addWords(subjectWords, 0, subjectWords.count);
  for (let i = 0; i < subjectWords.count; i++) set.add(wordIndex(joinHashes(IN_SUBJECT, subjectWords.hashes[i]!)));
  set.addWords(bodyWords, 0, bodyWords.count);
}

/** Free when called again for the same message. The words in `facts` last only until another message is examined. */
export function examine(message: ParsedMessage): Evidence {
  if (last?.facts.message === message) return last;
  const facts = factsOf(message);
  const findings: Finding[] = [];
  for (const { id, find } of SIGNALS) {
    const text = find(facts);
    if (text) findings.push({ id, text, strength: 1 });
  }
  const phrases: Phrases = new Map();
  findPhrases(facts.subjectWords, facts.subject, phrases);
  findPhrases(facts.bodyWords, facts.reading.shown, phrases);
  for (const [{ id, does, prior }, found] of phrases) {
    const words = [...found.values()];
    const dilution = prior > 0 ? Math.min(1, (X.len / (facts.bodyWords.count + 1)) ** X.dil) : 1;
    findings.push({ id, text: `It ${does}.`, strength: Math.min(X.cap, words.length ** X.pow) * dilution, words });
  }
  findings.push({ id: 'length', text: '', strength: Math.log2(Math.max(facts.bodyWords.count, 100) / 100) });
  const ends: number[] = [];
  const addGroup = (name: GroupName, fill: (facts: Facts, note: Note) => void): void => {
    fill(facts, (hash) => set.add(indexIn(GROUPS[name], hash)));
    ends.push(set.size);
  };
  addGroup('wording', addWording);
  addGroup('markup', noteMarkup);
  addGroup('links', noteLinks);
  addGroup('headers', noteHeaders);
  addGroup('signals', (_, note) => {
    for (const { id } of findings) note(hashText(id));
  });
  const indices = set.drain().slice();
  const group = (n: number): Int32Array => indices.subarray(ends[n - 1] ?? 0, ends[n]);
  const groups = { wording: group(0), markup: group(1), links: group(2), headers: group(3), signals: group(4) };
  last = { facts, findings, indices, groups };
  return last;
}

export function extractFeatures(message: ParsedMessage): Features {
  const { indices, groups } = examine(message);
  const values = new Float32Array(indices.length);
  let start = 0;
  for (const { length } of Object.values(groups)) {
    values.fill(valueInGroupOf(length), start, start + length);
    start += length;
  }
  return { indices, values };
}
