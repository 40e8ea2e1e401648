import type { Features } from '../features.ts';
import { TOP_WORDS } from '../words/vocabulary.ts';
import { neuralLearner } from './learner.ts';

export const mlp = neuralLearner<Features>({
  kind: 'mlp',
  reading: () => TOP_WORDS,
  hiddenLayers: (tf, termCount, initializer) => [
    tf.layers.dense({ inputShape: [termCount], units: 512, activation: 'relu', kernelInitializer: initializer() }),
    tf.layers.dropout({ rate: 0.5 }),
    tf.layers.dense({ units: 256, activation: 'relu', kernelInitializer: initializer() }),
    tf.layers.dropout({ rate: 0.5 }),
  ],
  encode: (message, vocabulary) => vocabulary.rowOf(message),
  widthOf: (_input, termCount) => termCount,
  write({ indices, values }, row) {
    for (const [i, column] of indices.entries()) row[column] = values[i]!;
  },
});
