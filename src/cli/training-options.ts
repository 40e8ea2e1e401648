import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_SEED } from '../model/fitting/random.ts';

/** For an option that takes a number. `wanted` completes "It must be ...". */
export function numberParser(wanted: string, isValid: (value: number) => boolean): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && isValid(Number(text))) return Number(text);
    throw new InvalidArgumentError(`It must be ${wanted}.`);
  };
}

/** For an option that takes names, apart or with commas between them. */
export function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').filter(Boolean)];
}

export const parseProbability = numberParser('a probability such as 0.9', (value) => value >= 0 && value <= 1);

/** These become the TrainingOptions of a learner. */
export function addTrainingOptions(command: Command): Command {
  const parseSeed = numberParser('a whole number', Number.isSafeInteger);
  const parseEpochs = numberParser('a whole number from 1', (value) => Number.isInteger(value) && value >= 1);
  return command
    .option('--seed <number>', 'the same seed gives the same split and model', parseSeed, DEFAULT_SEED)
    .option('--placeholders', 'bayes, gaussian-bayes, tree, lstm: read each link, address, sum and number as one word')
    .option('--epochs <number>', 'mlp, lstm: the most passes over the mail', parseEpochs);
}
