// Delivery on trial, when there is no Postfix.
import { randomBytes } from 'node:crypto';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { appendToStateFile, makeStateFolder } from '../runtime/state-files.ts';

/** The message is on disk, in new/, when this resolves. Names sort in the order of arrival. */
export async function writeToMaildir(stateDir: string, pieces: Buffer[]): Promise<void> {
  const maildir = join(stateDir, 'Maildir');
  for (const name of ['', 'tmp', 'new', 'cur']) makeStateFolder(join(maildir, name));
  const now = (performance.timeOrigin + performance.now()) / 1000;
  const name = `${now.toFixed(6).replace('.', '.M')}R${randomBytes(8).toString('hex')}.postern`;
  const draft = join(maildir, 'tmp', name);
  try {
    appendToStateFile(draft, '');
    await sync(draft, pieces);
    await rename(draft, join(maildir, 'new', name));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  await sync(join(maildir, 'new'));
}

async function sync(path: string, content?: Buffer[]): Promise<void> {
  const handle = await open(path, content ? 'w' : 'r');
  try {
    if (content) await writeFile(handle, content);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
