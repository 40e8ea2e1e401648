import { userInfo } from 'node:os';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { UserError } from '../../config/user-error.ts';
import { normaliseId } from '../../filter/decision-id.ts';
import { formatProbability } from '../../filter/marks.ts';
import { discard, notHeld, type Reviewer, release } from '../../filter/review.ts';
import { type Site, withSite } from '../../filter/site.ts';
import type { HeldItem } from '../../store/quarantine.ts';
import { describeSummary, formatTime, shorten, withIsoTime } from '../format.ts';
import { formatTable, printable, printLine } from '../output.ts';

interface Options {
  config?: string;
  json?: boolean;
  raw?: boolean;
}

export function define(command: Command): void {
  command.description('list, show, release or delete held mail');
  command
    .command('list')
    .description('list held mail, oldest first; listed mail expires in its time')
    .option('--json', 'one JSON object an item')
    .action((options: Options) => withSite(loadConfig(options.config), (site) => list(site, options)));
  command
    .command('show <id>')
    .description('show why a message was held, and its source')
    .option('--raw', 'only the message, byte for byte')
    .action((id: string, options: Options) =>
      withSite(loadConfig(options.config), (site) => show(site, normaliseId(id), options)),
    );
  command.command('release <id...>').description('deliver it, and learn it as good mail').action(forEachId(releaseOne));
  command
    .command('delete <id...>')
    .description('delete it for good')
    .action(
      forEachId(async (site, id, reviewer) => {
        await discard(site, id, reviewer);
        await printLine(`Deleted ${id}.`);
      }),
    );
}

/** One id that fails does not stop the others. */
function forEachId(
  act: (site: Site, id: string, reviewer: Reviewer) => Promise<void>,
): (ids: string[], options: Options) => Promise<void> {
  return (ids, options) =>
    withSite(loadConfig(options.config), async (site) => {
      const reviewer = { name: `${process.env.SUDO_USER ?? userInfo().username} (command line)` };
      for (const id of ids) {
        await act(site, normaliseId(id), reviewer).catch((error) => {
          if (!(error instanceof UserError)) throw error;
          console.error(printable(`postern: ${error.message}`));
          process.exitCode = 1;
        });
      }
    });
}

async function releaseOne(site: Site, id: string, reviewer: Reviewer): Promise<void> {
  const { accepted, refused, queueId } = await release(site, id, reviewer);
  await printLine(printable(`Released ${id} to ${accepted.join(', ')}${queueId ? `, queued as ${queueId}` : ''}.`));
  const left = refused.map(({ recipient, reply }) => `${recipient} (${reply})`);
  if (left.length > 0) throw new UserError(`${id} is still held for ${left.join(', ')}`);
}

function rowOf({ id, time, probability, from, sender, recipients, subject }: HeldItem): string[] {
  const addresses = [from.address || sender || '<>', recipients.join(', ')].map((text) => shorten(text, 36));
  return [id, formatTime(time), formatProbability(probability), ...addresses, shorten(subject, 60)];
}

async function list({ store }: Site, { json }: Options): Promise<void> {
  let count = 0;
  for await (const items of store.quarantine.pages()) {
    const heading = count === 0 ? [['ID', 'HELD', 'PROB', 'FROM', 'TO', 'SUBJECT']] : [];
    if (json) for (const item of items) await printLine(JSON.stringify(withIsoTime(item)));
    else await printLine(formatTable([...heading, ...items.map(rowOf)]));
    await store.quarantine.markTold(items.map(({ id }) => id));
    count += items.length;
  }
  if (count === 0 && !json) console.error('Nothing is held.');
}

async function show({ store }: Site, id: string, options: Options): Promise<void> {
  const [item, raw] = await Promise.all([store.quarantine.find(id), store.quarantine.rawOf(id)]);
  if (!item || !raw) throw notHeld(id);
  if (options.raw) process.stdout.write(raw);
  else {
    await printLine(`${describeSummary(item, [['Held for', item.recipients.join(', ')]])}\n`);
    const lines = raw.toString().split(/\r?\n/);
    await printLine(lines.map((line) => line.split('\t').map(printable).join('\t')).join('\n'));
  }
  await store.quarantine.markTold([id]);
}
