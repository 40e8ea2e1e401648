// Debian's SpamAssassin on loopback, with its stock rules and Bayes, and no network tests.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { freePort, scratchFolder, until } from '../../test/support/scratch.ts';

export interface SpamAssassin {
  score(file: string): number;
  stop(): Promise<void>;
}

export async function startSpamAssassin(hamFiles: string[], spamFiles: string[]): Promise<SpamAssassin> {
  const folder = scratchFolder();
  const settings = [`bayes_path ${folder}/bayes`, 'bayes_auto_learn 0', 'bayes_auto_expire 0'].flatMap((line) => [
    '--cf',
    line,
  ]);
  for (const [flag, files] of [
    ['--ham', hamFiles],
    ['--spam', spamFiles],
  ] as const)
    execFileSync('sa-learn', ['--local', '-p', `${folder}/prefs`, ...settings, flag, '-f', '-'], {
      input: `${files.join('\n')}\n`,
    });
  execFileSync('chown', ['-R', 'nobody', folder]);
  const port = String(await freePort());
  const flags = [
    '--local',
    '--nouser-config',
    '-u',
    'nobody',
    '--listen',
    `127.0.0.1:${port}`,
    '-m',
    '1',
    '--syslog',
    'null',
  ];
  const child = spawn('spamd', [...flags, ...settings], { stdio: 'ignore' });
  const ask = (input: Buffer): string =>
    execFileSync('spamc', ['-d', '127.0.0.1', '-p', port, '-x', '-s', '30000000', '-R'], { input, encoding: 'utf8' });
  await until(() => ask(Buffer.from('Subject: a\n\nb\n')), 120_000);
  return {
    score: (file) => Number.parseFloat(ask(readFileSync(file))),
    async stop(): Promise<void> {
      if (child.kill()) await once(child, 'exit');
    },
  };
}
