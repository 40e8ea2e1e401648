import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { sendDigests } from '../../filter/digest/send.ts';
import { withSite } from '../../filter/site.ts';
import { printable, printLine } from '../output.ts';

export function define(command: Command): void {
  command
    .description('send recipients a digest of their newly held mail now, without waiting for digest.at')
    .action((options: { config?: string }) =>
      withSite(loadConfig(options.config), async (site) => {
        const { sent, failed, waiting } = await sendDigests(site, Date.now());
        for (const mailbox of sent) await printLine(printable(`Sent a digest to ${mailbox}.`));
        for (const { mailbox, cause } of failed)
          console.error(printable(`postern: no digest for ${mailbox}: ${cause}`));
        if (waiting > 0)
          console.error(`Left out: ${waiting} that are being sent now, or failed in the last 10 minutes.`);
        if (sent.length + failed.length + waiting === 0) console.error('Nobody in digest.to has newly held mail.');
        if (failed.length > 0) process.exitCode = 1;
      }),
    );
}
