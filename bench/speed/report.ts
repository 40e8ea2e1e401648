import type { MailSet } from './mail.ts';
import type { Rig } from './rig.ts';

export interface Bench {
  rig: Rig;
  training: MailSet;
  /** The first is the typical one, used where only one is needed. */
  sets: MailSet[];
  count: number;
  rounds: number;
}

/** Three significant digits: more would be noise. */
export const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en');

export function printRow(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeading(...cells: string[]): void {
  console.log();
  printRow(...cells);
  console.log(`|${'---|'.repeat(cells.length)}`);
}
