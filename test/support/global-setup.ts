import { rmSync } from 'node:fs';
import { scratchFolder } from './scratch.ts';

export default function setup() {
  const folder = scratchFolder();
  process.env.POSTERN_SCRATCH = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
