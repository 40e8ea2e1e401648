import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface MailSet {
  name: string;
  folder: string;
  hamFiles: string[];
  spamFiles: string[];
  ham: Buffer[];
  spam: Buffer[];
  all: Buffer[];
}

/** A folder with `ham/` and `spam/`, one message a file. */
export function readMailSet(folder: string): MailSet {
  const filesIn = (label: string): string[] =>
    readdirSync(join(folder, label))
      .sort()
      .map((name) => join(folder, label, name));
  const [hamFiles, spamFiles] = [filesIn('ham'), filesIn('spam')];
  const [ham, spam] = [hamFiles.map((file) => readFileSync(file)), spamFiles.map((file) => readFileSync(file))];
  const all = [...ham, ...spam];
  const meanKB = Math.round(all.reduce((sum, raw) => sum + raw.length, 0) / all.length / 1024);
  const name = `${folder.split('/').filter(Boolean).slice(-2).join('/')} (${meanKB} KB)`;
  return { name, folder, hamFiles, spamFiles, ham, spam, all };
}

/** One HTML message of that size, cut from the markup and text of real ones. */
export function htmlOfSize({ all }: MailSet, bytes: number, first = 0): Buffer {
  const pieces: Buffer[] = [Buffer.from('From: sender@example.org\nSubject: Report\nContent-Type: text/html\n\n')];
  for (let size = 0, index = first; size < bytes; size += pieces.at(-1)!.length) {
    const raw = all[index++ % all.length]!;
    pieces.push(raw.subarray(Math.max(0, raw.indexOf('\n\n'))));
  }
  return Buffer.concat(pieces, bytes);
}
