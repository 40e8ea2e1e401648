import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { UserError } from '../../config/user-error.ts';
import { audit } from '../../filter/audit.ts';
import { type Site, withSite } from '../../filter/site.ts';
import { Credentials } from '../../store/credentials.ts';
import { formatTime } from '../format.ts';
import { formatTable, printLine } from '../output.ts';
import { commandReviewer } from '../reviewer.ts';

interface Options {
  config?: string;
}

function onSite(options: Options, work: (site: Site, credentials: Credentials) => Promise<void>): Promise<void> {
  return withSite(loadConfig(options.config), (site) => work(site, new Credentials(site.store.db)));
}

export function define(command: Command): void {
  command.description('make, list and revoke tokens for the JSON API');
  command
    .command('create <name>')
    .description("print a new token, which has an administrator's rights")
    .action((name: string, options: Options) =>
      onSite(options, async (site, credentials) => {
        if (!/^[\w.@-]{1,64}$/.test(name))
          throw new UserError("a token's name is up to 64 letters, digits and . _ @ -");
        if ((await credentials.tokens()).some((token) => token.name === name)) {
          throw new UserError(`there is a token named ${name} already; revoke it, or choose another name`);
        }
        await printLine(await credentials.issue({ kind: 'token', name, mailbox: null, expires: null }));
        await audit(site, commandReviewer(), 'make-token', name);
        console.error('Keep it safe: it cannot be shown again.');
      }),
    );
  command
    .command('list')
    .description('list the names of the tokens')
    .action((options: Options) =>
      onSite(options, async (_site, credentials) => {
        const rows = (await credentials.tokens()).map(({ name, time }) => [name, formatTime(time)]);
        if (rows.length === 0) console.error('There are no tokens.');
        else await printLine(formatTable([['NAME', 'MADE'], ...rows]));
      }),
    );
  command
    .command('revoke <name>')
    .description('make a token useless, at once')
    .action((name: string, options: Options) =>
      onSite(options, async (site, credentials) => {
        if (!(await credentials.revokeToken(name))) throw new UserError(`there is no token named ${name}`);
        await audit(site, commandReviewer(), 'revoke', name, 'a token');
        await printLine(`Revoked ${name}.`);
      }),
    );
}
