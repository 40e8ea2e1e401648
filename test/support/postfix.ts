// A private Postfix on loopback. Suites that use it go in describeWith(POSTFIX, …).
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from './programs.ts';
import { freePort, scratchFolder } from './scratch.ts';
import { startUpstream } from './upstream.ts';

export const POSTFIX = ['postfix', 'root'];

const run = (program, ...args) => promisify(execFile)(findProgram(program), args);

/** The text of a file in deploy/postfix/, with each port in `ports` replaced, as in `{ 10025: 23456 }`. */
export function snippet(name, ports = {}) {
  const text = readFileSync(new URL(`../../deploy/postfix/${name}`, import.meta.url), 'utf8');
  return text
    .replace(/(?<=:)\d+\b/g, (port) => ports[port] ?? port)
    .replace(/^smtp(?=\s+inet)/m, `127.0.0.1:${ports[25]}`);
}

/**
 * Mail for example.test goes on to `sink`, a recording upstream; addresses there that begin with "unknown" are refused.
 * Only 127.0.0.1 is in mynetworks, and what it relays also ends in the sink. `port` is a plain listener that takes
 * XCLIENT and XFORWARD from 127.0.0.1. `main` and `master` are further lines, or snippets, for those two files.
 */
export async function startPostfix({ main = [], master = [] } = {}) {
  const folder = scratchFolder();
  const configDir = join(folder, 'etc');
  const logFile = join(folder, 'maillog');
  for (const name of ['etc', 'queue', 'data']) mkdirSync(join(folder, name));
  await run('chown', 'postfix', join(folder, 'data'));
  const sink = await startUpstream({ extensions: ['PIPELINING', '8BITMIME', 'SMTPUTF8', 'DSN'] });
  const port = await freePort();

  const settings = [
    'compatibility_level = 3.6',
    'myhostname = mx.example.test',
    `queue_directory = ${folder}/queue`,
    `data_directory = ${folder}/data`,
    `maillog_file_prefixes = ${folder}`,
    `maillog_file = ${logFile}`,
    'inet_interfaces = 127.0.0.1',
    'inet_protocols = ipv4',
    'mynetworks = 127.0.0.1/32',
    'mydestination =',
    'alias_maps =',
    'alias_database =',
    'relay_domains = example.test',
    'relay_recipient_maps = regexp:{ { !/^(unknown|@)/ ok } }',
    `relayhost = [127.0.0.1]:${sink.port}`,
    'smtp_dns_support_level = disabled',
    'smtpd_peername_lookup = no',
    'smtpd_client_event_limit_exceptions = static:all',
    'smtpd_error_sleep_time = 0',
    'in_flow_delay = 0',
    'message_size_limit = 52428800',
  ];
  // Postfix warns of a setting that stands twice.
  const isReplaced = (line) => new RegExp(`^${line.split(' ')[0]}\\s*=`, 'm').test(main.join('\n'));
  writeFileSync(join(configDir, 'main.cf'), [...settings.filter((line) => !isReplaced(line)), ...main, ''].join('\n'));

  const stockServices = readFileSync('/etc/postfix/master.cf.proto', 'utf8')
    .split('\n')
    .filter((line) => /^\w+\s+unix/.test(line) && !line.endsWith('pipe'));
  const plain = `127.0.0.1:${port} inet n - n - - smtpd
  -o smtpd_authorized_xclient_hosts=127.0.0.1 -o smtpd_authorized_xforward_hosts=127.0.0.1`;
  // The private queue has nothing that a chroot would need.
  const services = [plain, ...stockServices, ...master, '']
    .join('\n')
    .replace(/^([^\s#]\S*(?:[ \t]+\S+){3}[ \t]+)y/gm, '$1n');
  writeFileSync(join(configDir, 'master.cf'), services);

  const log = () => (existsSync(logFile) ? readFileSync(logFile, 'utf8') : '');
  /** Runs `postfix start`, `stop`, `reload`, `flush` and so on. */
  const control = (action) =>
    run('postfix', '-c', configDir, action).catch((error) => {
      throw new Error(`postfix ${action} failed: ${error.stderr}${log()}`);
    });
  await control('start');
  return {
    port,
    address: `127.0.0.1:${port}`,
    folder,
    configDir,
    sink,
    log,
    control,
    /** What `postqueue -j` lists. */
    async queue() {
      const { stdout } = await run('postqueue', '-c', configDir, '-j');
      return stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
    async stop() {
      await control('stop').catch(() => {});
      await sink.stop();
    },
  };
}
