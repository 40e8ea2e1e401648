// Reading back what a kind saved. `openModel` turns these errors into advice.
import type { ModelFiles } from '../files.ts';

export function jsonBytes(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

export function fileOf(files: ModelFiles, name: string): Uint8Array {
  const bytes = files.data[name];
  if (!bytes) throw new Error(`${name} is missing`);
  return bytes;
}

export function jsonOf<Value>(files: ModelFiles, name: string): Value {
  return JSON.parse(Buffer.from(fileOf(files, name)).toString());
}

export function settingsOf<Settings>(files: ModelFiles, revision: number): Settings {
  const settings = files.settings as Settings & { revision: number };
  if (settings.revision === revision) return settings;
  throw new Error(`it has revision ${settings.revision}, and this Postern reads ${revision}`);
}
