// How measurements are written, on the terminal and in the report.

/** A dash stands for a share of nothing. */
export function formatPercent(share: number, decimals = 2): string {
  return Number.isNaN(share) ? '-' : `${(100 * share).toFixed(decimals)}%`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en');
}

export function formatSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
