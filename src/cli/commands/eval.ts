import type { Command } from 'commander';
import { readModelFiles } from '../../model/files.ts';
import { openModel } from '../../model/kinds.ts';
import { confusionAt, missedAt, type Outcome, rankingError } from '../../model/metrics.ts';
import { formatTable, printLine } from '../output.ts';
import { createProgress } from '../progress.ts';
import { type LabelledPaths, readSamples } from '../samples.ts';

export function define(command: Command): void {
  command
    .description('measure a model on labelled mail')
    .option('--model <folder>', 'the model to measure')
    .requiredOption('--ham <path...>', 'good mail')
    .requiredOption('--spam <path...>', 'spam')
    .action(async (options: LabelledPaths & { model?: string }) => {
      const model = await openModel(readModelFiles(options.model));
      const progress = createProgress();
      const outcomes: Outcome[] = [];
      for (const { message, isSpam } of await readSamples(options, progress.update))
        outcomes.push({ score: (await model.score(message)).logOdds, isSpam });
      progress.finish();
      const { spamCaught, spamMissed, hamFlagged, hamPassed } = confusionAt(outcomes, 0);
      const percent = (share: number): string => `${(100 * share).toFixed(3)}%`;
      await printLine(
        formatTable([
          ['', 'called spam', 'called ham'],
          ['spam', `${spamCaught}`, `${spamMissed}`],
          ['ham', `${hamFlagged}`, `${hamPassed}`],
          ['precision', percent(spamCaught / (spamCaught + hamFlagged))],
          ['recall', percent(spamCaught / (spamCaught + spamMissed))],
          ['F1', percent((2 * spamCaught) / (2 * spamCaught + hamFlagged + spamMissed))],
          ['(1-AUC)', percent(rankingError(outcomes))],
          ['missed at 0.1% false positives', percent(missedAt(outcomes, 0.001))],
          ['missed at 1% false positives', percent(missedAt(outcomes, 0.01))],
        ]),
      );
    });
}
