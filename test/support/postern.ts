// Runs the built command, as an administrator would.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { freePort, scratchFolder, until } from './scratch.ts';

export const ENTRY = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export function runPostern(args, { input = '', ...options } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const settings = { cwd: scratchFolder(), maxBuffer: 1 << 30, ...options };
    const child = execFile(process.execPath, [ENTRY, ...args], settings, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/**
 * A folder with a configuration: `settings` over DNS off and SMTP alone on a free port. Only GTUBE is held and nothing
 * is tagged unless `thresholds` is given. A listener's section without `listen` gets a free port, found in `ports`.
 */
export async function createSite(settings = {}) {
  const folder = scratchFolder();
  const configFile = join(folder, 'postern.yaml');
  const ports = {};
  for (const name of ['smtp', 'milter', 'http', 'scanApi']) ports[name] = await freePort();
  const base = { hostname: 'postern.test', dns: { enabled: false }, workers: 1, smtp: {}, http: 'off' };
  const thresholds = { tag: 'off', quarantine: 1, reject: 'off' };

  /** Rewrites the file with `changes` over the first settings. */
  function configure(changes = {}) {
    const config = { ...base, thresholds, ...settings, ...changes };
    for (const [name, port] of Object.entries(ports)) {
      if (typeof config[name] === 'object') config[name] = { listen: `127.0.0.1:${port}`, ...config[name] };
    }
    writeFileSync(configFile, stringify(config));
  }
  configure();

  const run = (...args) => runPostern([...args, '--config', configFile]);
  async function json(...args) {
    const { code, stdout, stderr } = await run(...args, '--json');
    if (code !== 0) throw new Error(`postern ${args.join(' ')} failed: ${stderr}`);
    return jsonLines(stdout);
  }
  const stateDir = join(folder, 'state');
  const inbox = join(stateDir, 'Maildir', 'new');
  return {
    folder,
    stateDir,
    configFile,
    ports,
    configure,
    run,
    json,
    held: () => json('quarantine', 'list'),
    /** What was delivered on trial. */
    maildir: () =>
      existsSync(inbox)
        ? readdirSync(inbox)
            .sort()
            .map((name) => readFileSync(join(inbox, name)))
        : [],
  };
}

/** Runs `postern serve` for a site. `logs` grows with each line that it writes. */
export async function serveSite(site, { nodeOptions = [], entry = ENTRY } = {}) {
  const child = spawn(process.execPath, [...nodeOptions, entry, 'serve', '--config', site.configFile]);
  const exited = once(child, 'close');
  const logs = [];
  const output = [];
  createInterface({ input: child.stderr }).on('line', (line) =>
    logs.push(line[0] === '{' ? JSON.parse(line) : { msg: line }),
  );
  createInterface({ input: child.stdout }).on('line', (line) => output.push(line));
  await until(() => child.exitCode !== null || logs.some(({ msg }) => msg === 'listening'));
  if (child.exitCode !== null) throw new Error(await exited.then(() => logs.map(({ msg }) => msg).join('\n')));
  return {
    ...site,
    child,
    logs,
    output,
    /** Resolves to the log line that says how it went. */
    async reload(changes?) {
      if (changes) site.configure(changes);
      const seen = logs.length;
      child.kill('SIGHUP');
      return until(() => logs.slice(seen).find(({ msg }) => msg.startsWith('reload')));
    },
    /** Resolves to the exit code. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}

export const startPostern = async (settings = {}) => serveSite(await createSite(settings));
