import { UserError } from '../config/user-error.ts';
import { readMessages } from '../mail/mailboxes.ts';
import { parseMessage } from '../mail/parse.ts';
import type { ReportProgress, Sample } from '../model/model.ts';

export interface LabelledPaths {
  ham: string[];
  spam: string[];
}

export async function readSamples(paths: LabelledPaths, report: ReportProgress): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const label of ['ham', 'spam'] as const) {
    const before = samples.length;
    for await (const { raw } of readMessages(paths[label])) {
      samples.push({ message: await parseMessage(raw), isSpam: label === 'spam' });
      report('Reading', samples.length);
    }
    if (samples.length === before) throw new UserError(`there is no ${label} in ${paths[label].join(', ')}`);
  }
  return samples;
}
