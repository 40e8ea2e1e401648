import { extractFeatures, FEATURE_COUNT, type Features } from '../features.ts';
import type { Learner } from '../model.ts';
import { probabilityOf } from '../probability.ts';

const EPOCHS = 8;
const SCALE = 8;

function dot(weights: Float32Array | Int8Array, { indices, values }: Features): number {
  let sum = 0;
  for (let i = 0; i < indices.length; i++) sum += weights[indices[i]!]! * values[i]!;
  return sum;
}

export const linear: Learner = {
  async train(samples, report) {
    const rows = samples.map(({ message, isSpam }) => ({ features: extractFeatures(message), isSpam }));
    const weights = new Float32Array(FEATURE_COUNT);
    for (let step = 0; step < EPOCHS * rows.length; step++) {
      const { features, isSpam } = rows[(step * 1_000_003) % rows.length]!;
      const error = Number(isSpam) - probabilityOf(dot(weights, features));
      for (const [i, index] of features.indices.entries()) weights[index]! += 0.5 * error * features.values[i]!;
      report('Training', step + 1, EPOCHS * rows.length);
    }
    const bytes = Int8Array.from(weights, (weight) => Math.max(-127, Math.min(127, Math.round(weight * SCALE))));
    return { kind: 'linear', extraHeaders: [], settings: {}, data: { 'weights.bin': new Uint8Array(bytes.buffer) } };
  },
  open(files) {
    const weights = new Int8Array(files.data['weights.bin']!.buffer);
    return (message) => {
      const logOdds = dot(weights, extractFeatures(message)) / SCALE;
      const text = `The message reads like ${logOdds > 0 ? 'spam' : 'good mail'}.`;
      return { logOdds, reasons: [{ id: 'wording', text, weight: logOdds }] };
    };
  },
};
