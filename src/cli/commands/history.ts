import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { normaliseId } from '../../filter/decision-id.ts';
import { formatProbability } from '../../filter/marks.ts';
import { type Site, withSite } from '../../filter/site.ts';
import { type Decision, decisionOfRow } from '../../store/history.ts';
import { formatTime, shorten, withIsoTime } from '../format.ts';
import { formatTable, printLine } from '../output.ts';

interface Options {
  config?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('list past decisions, newest first')
    .argument('[id]')
    .option('--json', 'one JSON object a decision')
    .action((id: string | undefined, options: Options) =>
      withSite(loadConfig(options.config), (site) => list(site, id, options)),
    );
}

function rowOf({ id, time, action, probability, from, recipients, subject }: Decision): string[] {
  const to = recipients.map(({ address }) => address).join(', ');
  return [
    id,
    formatTime(time),
    action,
    formatProbability(probability),
    shorten(from.address, 36),
    shorten(to, 36),
    shorten(subject, 60),
  ];
}

async function list({ store }: Site, id: string | undefined, { json }: Options): Promise<void> {
  const all = store.reader.selectFrom('decisions').selectAll().orderBy('seq', 'desc');
  const decisions = (await (id ? all.where('id', '=', normaliseId(id)) : all).execute()).map(decisionOfRow);
  if (json) for (const decision of decisions) await printLine(JSON.stringify(withIsoTime(decision)));
  else
    await printLine(formatTable([['ID', 'TIME', 'ACTION', 'PROB', 'FROM', 'TO', 'SUBJECT'], ...decisions.map(rowOf)]));
}
