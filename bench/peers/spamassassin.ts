// Debian's SpamAssassin on loopback, with its stock rules and Bayes, and no network tests.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { freePort, scratchFolder, until } from '../../test/support/scratch.ts';

export interface SpamAssassin {
  score(raw: Buffer): Promise<number>;
  stop(): Promise<void>;
}

async function askSpamd(port: number, raw: Buffer): Promise<number> {
  const socket = connect(port, '127.0.0.1');
  socket.write(`CHECK SPAMC/1.5\r\nContent-length: ${raw.length}\r\n\r\n`);
  socket.end(raw);
  const reply = await text(socket);
  const score = /^Spam: \w+ ; (\S+)/m.exec(reply)?.[1];
  if (!score) throw new Error(`spamd answered: ${reply}`);
  return Number(score);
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
  const port = await freePort();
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
  await until(() => askSpamd(port, Buffer.from('Subject: a\n\nb\n')).then(() => true), 120_000).catch((error) => {
    child.kill();
    throw error;
  });
  return {
    score: (raw) => askSpamd(port, raw),
    async stop(): Promise<void> {
      if (child.kill()) await once(child, 'exit');
    },
  };
}
