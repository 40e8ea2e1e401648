import { spawnSync } from 'node:child_process';
import { scratchFolder } from '../../test/support/scratch.ts';

/** Trains Debian's bogofilter on files, and gives the function that scores files with it, in one process. */
export function trainBogofilter(hamFiles: string[], spamFiles: string[]): (files: string[]) => number[] {
  const folder = scratchFolder();
  function run(flag: string, files: string[]): string {
    const options = { input: `${files.join('\n')}\n`, encoding: 'utf8', maxBuffer: 1 << 28 } as const;
    const { status, stdout, stderr, error } = spawnSync('bogofilter', ['-C', '-d', folder, '-b', flag], options);
    // 0, 1 and 2 are its verdicts.
    if (status === null || status > 2) throw new Error(`bogofilter failed: ${error ?? stderr}`);
    return stdout;
  }
  run('-n', hamFiles);
  run('-s', spamFiles);
  return (files) =>
    run('-TT', files)
      .trim()
      .split('\n')
      .map((line) => Number(line.split(' ').at(-1)));
}
