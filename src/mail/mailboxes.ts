import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export interface StoredMessage {
  /** The file's path; for an mbox, `path#N`. */
  source: string;
  raw: Buffer;
}

/** Every message under the PATHs of a command line, in a stable order. */
export async function* readMessages(paths: string[]): AsyncGenerator<StoredMessage> {
  for (const path of paths) {
    if (statSync(path).isDirectory())
      yield* readMessages(
        readdirSync(path)
          .sort()
          .map((name) => join(path, name)),
      );
    else yield { source: path, raw: readFileSync(path) };
  }
}
