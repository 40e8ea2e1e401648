export function* chunksOf<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** How many of the first items it takes to reach `maxBytes`: at least one, if there are any. */
export function countWithinBytes<T>(items: readonly T[], sizeOf: (item: T) => number, maxBytes: number): number {
  let count = 0;
  for (let bytes = 0; count < items.length && bytes < maxBytes; count++) bytes += sizeOf(items[count]!);
  return count;
}
