import type { Command } from 'commander';
import { writeModelFiles } from '../../model/files.ts';
import { KIND_NAMES, loadLearner } from '../../model/kinds.ts';
import { printLine } from '../output.ts';
import { createProgress } from '../progress.ts';
import { type LabelledPaths, readSamples } from '../samples.ts';

export function define(command: Command): void {
  command
    .description('train a model from labelled mail')
    .option('--kind <kind>', KIND_NAMES.join(', '), 'linear')
    .requiredOption('--ham <path...>', 'good mail')
    .requiredOption('--spam <path...>', 'spam')
    .requiredOption('--out <folder>', 'where to write the model')
    .action(async (options: LabelledPaths & { kind: string; out: string }) => {
      const learner = await loadLearner(options.kind);
      const progress = createProgress();
      const samples = await readSamples(options, progress.update);
      writeModelFiles(options.out, await learner.train(samples, progress.update));
      progress.finish();
      await printLine(`Trained on ${samples.length} messages. To use it, set "model: ${options.out}".`);
    });
}
