// The installed Postfix, as its own programs describe it.
import { mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describeError, UserError } from '../../config/user-error.ts';
import { runProgram } from './programs.ts';

export const FILE_NAMES = ['main.cf', 'master.cf'] as const;

/** Read as Latin-1, so that writing them back changes no byte. */
export type PostfixFiles = Record<(typeof FILE_NAMES)[number], string>;

export interface PostfixService {
  name: string;
  type: string;
  command: string;
  /** Its `-o` settings, with every `$name` expanded. */
  options: Map<string, string>;
}

export interface Postfix {
  services: PostfixService[];
  /** Where mail from outside arrives: smtpd itself, or postscreen. */
  entrances: PostfixService[];
  /** The smtpd services that take that mail. */
  receivers: PostfixService[];
  /** With every `$name` expanded; as the service sees it, if one is given. */
  setting(name: string, service?: PostfixService): string;
}

export function findPostfixFolder(named?: string): string {
  return resolve(named ?? process.env.MAIL_CONFIG ?? runProgram('postconf', '-dh', 'config_directory').trim());
}

export function readPostfixFiles(folder: string): PostfixFiles {
  try {
    const read = (name: string): string => readFileSync(join(folder, name), 'latin1');
    return { 'main.cf': read('main.cf'), 'master.cf': read('master.cf') };
  } catch (error) {
    throw new UserError(
      `cannot read Postfix's files: ${describeError(error)}; name their folder with --postfix-config`,
    );
  }
}

/** What Postfix would make of these files. Throws if it would refuse them. */
export function inspectPostfix(files: PostfixFiles): Postfix {
  const folder = mkdtempSync(join(tmpdir(), 'postern-'));
  try {
    for (const name of FILE_NAMES) {
      writeFileSync(join(folder, name), files[name], 'latin1');
      // postconf waits until a file has been left alone for a second.
      utimesSync(join(folder, name), 1, 1);
    }
    const list = (flags: string): string[] => runProgram('postconf', '-c', folder, flags).split('\n').filter(Boolean);
    return describePostfix(pairsOf(list('-x')), list('-M'), pairsOf(list('-Px')));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function pairsOf(lines: string[]): Map<string, string> {
  return new Map(lines.map((line) => [line.split(' ', 1)[0]!, line.slice(line.indexOf(' =') + 2).trim()]));
}

function describePostfix(settings: Map<string, string>, master: string[], options: Map<string, string>): Postfix {
  const services = master.map((line): PostfixService => {
    const [name = '', type = '', , , , , , command = ''] = line.split(/\s+/);
    const prefix = `${name}/${type}/`;
    const own = [...options].filter(([key]) => key.startsWith(prefix));
    return { name, type, command, options: new Map(own.map(([key, value]) => [key.slice(prefix.length), value])) };
  });
  const listeners = services.filter(({ type, command }) => type === 'inet' && /^(smtpd|postscreen)$/.test(command));
  const onPort25 = listeners.filter(({ name }) => /(^|:)(smtp|25)$/.test(name));
  // Behind a load balancer or a port mapping, mail arrives on another port.
  const others = listeners.filter(
    ({ name, options }) =>
      !/(^|:)(submissions?|smtps|587|465)$/.test(name) && !options.get('syslog_name')?.includes('postern'),
  );
  const entrances = onPort25.length > 0 ? onPort25 : others.slice(0, 1);
  const receivers = entrances.flatMap((entrance) =>
    entrance.command === 'smtpd'
      ? entrance
      : services.filter(({ type, command }) => type === 'pass' && command === 'smtpd'),
  );
  return {
    services,
    entrances,
    receivers: [...new Set(receivers)],
    setting: (name, service) => service?.options.get(name) ?? settings.get(name) ?? '',
  };
}

export function isPostfixRunning(folder: string): boolean {
  try {
    runProgram('postfix', '-c', folder, 'status');
    return true;
  } catch {
    return false;
  }
}
