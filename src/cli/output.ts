import { once } from 'node:events';

/** Keeps text from mail on one line, and away from the terminal's escape codes and text direction. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, ' ');
}

export async function printLine(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}

/** Aligned columns; the first row is the heading. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  const formatRow = (row: string[]): string => row.map((cell, i) => cell.padEnd(widths[i]!)).join('  ');
  return cells.map((row) => formatRow(row).trimEnd()).join('\n');
}
