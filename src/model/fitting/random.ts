/** Uniform from 0 up to 1. */
export type Random = () => number;

export const DEFAULT_SEED = 1;

/** A counter put through MurmurHash3's finaliser: the same seed gives the same model on every machine. */
export function seededRandom(seed: number = DEFAULT_SEED): Random {
  let counter = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** In place. With `count`, only that many places at the front are drawn. */
export function shuffle<Item>(items: Item[], random: Random, count: number = items.length): Item[] {
  for (let i = 0; i < count; i++) {
    const other = i + Math.floor(random() * (items.length - i));
    const drawn = items[other]!;
    items[other] = items[i]!;
    items[i] = drawn;
  }
  return items;
}
