import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from './programs.ts';
import { freePort, scratchFolder, until } from './scratch.ts';

/** A private Redis, with more `lines` of configuration. Suites that use it need `redis-server` and `redis-cli`. */
export async function startRedis(lines = [], flags = []) {
  const folder = scratchFolder();
  const port = await freePort();
  const file = join(folder, 'redis.conf');
  writeFileSync(file, ['bind 127.0.0.1', `port ${port}`, `dir ${folder}`, ...lines].join('\n'));
  let child: ReturnType<typeof spawn>;

  const command = async (...args) =>
    (await promisify(execFile)(findProgram('redis-cli'), ['-p', port, ...args].map(String))).stdout.trim();
  async function start() {
    child = spawn(findProgram('redis-server'), [file, ...flags], { stdio: 'ignore' });
    await until(async () => (await command('ping')) === 'PONG');
  }
  await start();
  return {
    port,
    address: `127.0.0.1:${port}`,
    url: `redis://127.0.0.1:${port}`,
    command,
    start,
    /** It keeps its connections open and says nothing. */
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
}
