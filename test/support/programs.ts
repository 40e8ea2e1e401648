import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, it } from 'vitest';

const POSTGRES = '/usr/lib/postgresql';
const postgresFolders = existsSync(POSTGRES)
  ? readdirSync(POSTGRES).map((version) => join(POSTGRES, version, 'bin'))
  : [];
const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', ...postgresFolders];

export function findProgram(name) {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** A suite that needs outside programs, or 'root'. Without them it is skipped by name, which fails under CI. */
export function describeWith(needs, title, suite) {
  const missing = needs.filter((need) => (need === 'root' ? process.getuid?.() !== 0 : !findProgram(need)));
  if (missing.length === 0) return describe(title, suite);
  const why = `${title} (needs ${missing.join(', ')})`;
  if (process.env.CI !== 'true') {
    console.warn(`skipped: ${why}`);
    return it.skip(why, () => {});
  }
  it(why, () => {
    throw new Error(`missing under CI: ${missing.join(', ')}`);
  });
}
