/** Reads a share of good mail: 1/1000, "1 in 1,000", 0.1% or 0.001. */
export function parseBudget(typed: string): number {
  const text = typed.trim().toLowerCase();
  const [, count, total] = /^(\d+)\s*(?:\/|:|in|per)\s*(\d+|\d{1,3}(?:[, _]\d{3})+)$/.exec(text) ?? [];
  let share = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (total) share = Number(count) / Number(total.replace(/\D/g, ''));
  if (share > 0 && share < 1) return share;
  throw new Error('must be a share of good mail above 0 and below 1, such as 1/1000, 0.1% or 0.001');
}
