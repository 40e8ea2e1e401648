// Debian's Rspamd on loopback, with its stock rules and a Bayes store in Redis, and nothing that needs the network.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { startRedis } from '../../test/support/redis.ts';
import { freePort, scratchFolder, until } from '../../test/support/scratch.ts';

export interface Rspamd {
  scanPort: number;
  milterPort: number;
  pid: number;
  learn(raw: Buffer, isSpam: boolean): Promise<void>;
  score(raw: Buffer): Promise<number>;
  stop(): Promise<void>;
}

const NETWORK_MODULES = `arc asn dkim dkim_signing dmarc fuzzy_check greylist hfilter history_redis mid multimap
  once_received ratelimit rbl replies rspamd_update spf surbl whitelist`.split(/\s+/);

export async function startRspamd(): Promise<Rspamd> {
  const folder = scratchFolder();
  const redis = await startRedis(['save ""']);
  const [scanPort, learnPort, milterPort, deadPort] = [
    await freePort(),
    await freePort(),
    await freePort(),
    await freePort(),
  ];
  const workersOn = (port: number): string => `bind_socket = "127.0.0.1:${port}"; count = ${availableParallelism()};`;
  const files: Record<string, string> = {
    ...Object.fromEntries(NETWORK_MODULES.map((name) => [`override.d/${name}.conf`, 'enabled = false;'])),
    'local.d/redis.conf': `servers = "${redis.address}";`,
    // These two would download their lists.
    'override.d/mime_types.conf': 'file = ["$CONFDIR/maps.d/mime_types.inc"];',
    'override.d/phishing.conf':
      'phishtank_enabled = false; redirector_domains = []; exceptions {} phishing_exceptions {}',
    'override.d/options.inc': `disable_monitoring = true; filters = "chartable,regexp"; dns { nameserver = ["127.0.0.1:${deadPort}"]; }`,
    'override.d/worker-normal.inc': workersOn(scanPort),
    'override.d/worker-controller.inc': `bind_socket = "127.0.0.1:${learnPort}";`,
    'override.d/worker-proxy.inc': `${workersOn(milterPort)} upstream "local" { self_scan = yes; default = yes; }`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${text}\n`);
  }
  execFileSync('chown', ['-R', '_rspamd', folder]);
  const folders = ['LOCAL_CONFDIR', 'DBDIR', 'RUNDIR', 'LOGDIR'].map((name) => `--var=${name}=${folder}`);
  const child = spawn('rspamd', ['--no-fork', '-u', '_rspamd', '-g', '_rspamd', ...folders], { stdio: 'ignore' });

  const post = (port: number, path: string, body: Buffer): Promise<Response> =>
    fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body: new Uint8Array(body) });
  await until(async () => (await post(scanPort, '/checkv2', Buffer.from('Subject: a\n\nb\n'))).ok, 120_000);
  return {
    scanPort,
    milterPort,
    pid: child.pid!,
    async learn(raw: Buffer, isSpam: boolean): Promise<void> {
      // It declines a message that is too short or already known, as it would for any user.
      await (await post(learnPort, isSpam ? '/learnspam' : '/learnham', raw)).arrayBuffer();
    },
    async score(raw: Buffer): Promise<number> {
      return ((await (await post(scanPort, '/checkv2', raw)).json()) as { score: number }).score;
    },
    async stop(): Promise<void> {
      if (child.kill()) await once(child, 'exit');
      await redis.stop();
    },
  };
}
