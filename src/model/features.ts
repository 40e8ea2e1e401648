// The one feature extractor, for training, serving and learning at a site.
import { hashText, joinHashes } from '../mail/hash.ts';
import type { ParsedMessage } from '../mail/parse.ts';

/** Changes whenever an index or value would: weights trained under another version mean nothing. */
export const FEATURE_VERSION = 0;
export const FEATURE_COUNT = 1 << 20;

/** Sparse. Indices are distinct and below FEATURE_COUNT. The arrays are the caller's to keep, but not to change. */
export interface Features {
  indices: Int32Array;
  values: Float32Array;
}

let last: { message: ParsedMessage; features: Features } | undefined;

export function extractFeatures(message: ParsedMessage): Features {
  if (last?.message === message) return last.features;
  const words = `${message.subject} ${message.text.slice(0, 10_000)}`.match(/[\p{L}$]+/gu) ?? [];
  const groups = [
    words.map((word) => hashText(word)),
    message.textParts.flatMap((part) => [...(part.html?.markup ?? [])]),
    message.links.map((link) => hashText(link.host)),
  ];
  const vector = new Map<number, number>();
  for (const [seed, hashes] of groups.entries()) {
    const group = new Set(hashes.map((hash) => joinHashes(hash, seed) >>> 12));
    for (const index of group) vector.set(index, 1 / Math.sqrt(group.size));
  }
  last = { message, features: { indices: Int32Array.from(vector.keys()), values: Float32Array.from(vector.values()) } };
  return last.features;
}
