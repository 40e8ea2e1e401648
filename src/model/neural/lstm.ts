import { stemCounts } from '../words/vocabulary.ts';
import { neuralLearner } from './learner.ts';

/** A message is padded to the next of these, in training and in service alike, so a short one costs few steps. */
const WIDTHS = [24, 48, 96, 160, 256, 384, 500];
const MAX_WORDS = WIDTHS.at(-1)!;
const MAX_TERMS = 10_000;

export const lstm = neuralLearner<number[]>({
  kind: 'lstm',
  reading: (options) => ({ ...stemCounts(options), size: MAX_TERMS }),
  hiddenLayers: (tf, termCount, initializer) => [
    tf.layers.embedding({
      inputShape: [null],
      inputDim: termCount + 1,
      outputDim: 128,
      embeddingsInitializer: initializer(),
    }),
    tf.layers.lstm({
      units: 128,
      recurrentActivation: 'sigmoid',
      kernelInitializer: initializer(),
      recurrentInitializer: initializer(),
    }),
    tf.layers.dropout({ rate: 0.5 }),
  ],
  encode: (message, vocabulary) => vocabulary.sequenceOf(message).slice(0, MAX_WORDS),
  widthOf: (words) => WIDTHS.find((width) => width >= words.length)!,
  // Training keeps every step's state: 64 messages of 500 words would take 2 GB.
  maxBatchWidth: 64 * 160,
  // Padding is 0 and comes first, so that the words are the last thing read.
  write: (words, row) =>
    row.set(
      words.map((column) => column + 1),
      row.length - words.length,
    ),
});
