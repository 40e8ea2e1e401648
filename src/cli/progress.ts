const BAR_WIDTH = 24;

export interface Progress {
  /** Without a total, only the count is shown. */
  update(label: string, done: number, total?: number): void;
  finish(): void;
}

/** A bar on standard error: redrawn in place on a terminal, otherwise a line for each stage and every five seconds. */
export function createProgress(): Progress {
  const isTerminal = process.stderr.isTTY;
  const intervalMs = isTerminal ? 100 : 5000;
  let shownLabel = '';
  let shownAt = 0;
  return {
    update(label: string, done: number, total?: number): void {
      const now = Date.now();
      if (label === shownLabel && done !== total && now - shownAt < intervalMs) return;
      shownLabel = label;
      shownAt = now;
      const bar = '#'.repeat(Math.round(BAR_WIDTH * Math.min(1, done / (total || 1)))).padEnd(BAR_WIDTH, '.');
      const line = total ? `${label} [${bar}] ${done}/${total}` : `${label} ${done}`;
      process.stderr.write(isTerminal ? `\r${line}\x1b[K` : `${line}\n`);
    },
    finish(): void {
      if (isTerminal && shownLabel) process.stderr.write('\r\x1b[K');
    },
  };
}
