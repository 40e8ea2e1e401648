import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { addToList, parseMailbox, removeFromList } from '../../filter/lists.ts';
import { type Site, withSite } from '../../filter/site.ts';
import { formatTime, withIsoTime } from '../format.ts';
import { formatTable, printable, printLine } from '../output.ts';
import { commandReviewer } from '../reviewer.ts';

interface Options {
  config?: string;
  recipient?: string;
  json?: boolean;
}

function onLists(options: Options, work: (site: Site, owner: string | undefined) => Promise<void>): Promise<void> {
  const config = loadConfig(options.config);
  const owner = options.recipient === undefined ? undefined : parseMailbox(options.recipient, config);
  return withSite(config, (site) => work(site, owner));
}

export function define(command: Command): void {
  command.description('show and change the stored allow and block lists');
  const subcommand = (name: string, isDefault = false): Command =>
    command.command(name, { isDefault }).option('--recipient <address>', "one recipient's own lists");
  subcommand('show', true)
    .description('list the entries')
    .option('--json', 'one JSON object an entry')
    .action((options: Options) => onLists(options, (site, owner) => show(site, owner, options)));

  const change = (
    name: string,
    description: string,
    act: (site: Site, owner: string | undefined, sender: string) => Promise<string>,
  ): Command =>
    subcommand(`${name} <sender...>`)
      .description(description)
      .action((senders: string[], options: Options) =>
        onLists(options, async (site, owner) => {
          for (const sender of senders)
            await printLine(printable(`${await act(site, owner, sender)} for ${owner ?? 'everyone'}.`));
        }),
      );
  change(
    'allow',
    'always deliver mail from these addresses or domains, when it is authenticated',
    async (site, owner, sender) => `Allowed ${await addToList(site, commandReviewer(), owner, 'allow', sender)}`,
  );
  change(
    'block',
    'always hold mail from these addresses or domains',
    async (site, owner, sender) => `Blocked ${await addToList(site, commandReviewer(), owner, 'block', sender)}`,
  );
  change('remove', 'take them off either list', async (site, owner, sender) => {
    await removeFromList(site, commandReviewer(), owner, sender);
    return `Removed ${sender}`;
  });
}

async function show({ store }: Site, owner: string | undefined, { json }: Options): Promise<void> {
  const entries = await store.lists.entries(owner);
  if (json) for (const entry of entries) await printLine(JSON.stringify(withIsoTime(entry)));
  else if (entries.length === 0)
    console.error('There are no stored entries. Those in the configuration file are not shown.');
  else {
    const rows = entries.map((entry) => [entry.list, entry.pattern, entry.owner || 'everyone', formatTime(entry.time)]);
    await printLine(formatTable([['LIST', 'SENDER', 'FOR', 'SINCE'], ...rows]));
  }
}
