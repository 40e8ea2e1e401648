// What the kinds that read words have in common: how they are saved, and how they explain a score.
import type { Features } from '../features.ts';
import type { ModelFiles, TrainedModel } from '../files.ts';
import type { Calibration } from '../fitting/calibration.ts';
import { predict } from '../fitting/regression.ts';
import { jsonBytes, jsonOf, settingsOf } from '../fitting/saved.ts';
import type { ContentScore, ReportProgress, Sample } from '../model.ts';
import { Vocabulary } from './vocabulary.ts';

/** Changes whenever a saved model would be read differently. */
const REVISION = 1;
const VOCABULARY_FILE = 'vocabulary.json';
const WORDS_SHOWN = 6;

export interface WordModel {
  vocabulary: Vocabulary;
  calibration: Calibration;
}

export function saveWordModel(kind: string, model: WordModel, data: TrainedModel['data']): TrainedModel {
  const { vocabulary, calibration } = model;
  return {
    kind,
    extraHeaders: vocabulary.extraHeaders,
    settings: { revision: REVISION, calibration },
    data: { [VOCABULARY_FILE]: jsonBytes(vocabulary.saved), ...data },
  };
}

export function openWordModel(files: ModelFiles): WordModel {
  const { calibration } = settingsOf<Pick<WordModel, 'calibration'>>(files, REVISION);
  return { vocabulary: new Vocabulary(jsonOf(files, VOCABULARY_FILE)), calibration };
}

export function encodeAll<Row>(samples: Sample[], encode: (sample: Sample) => Row, report: ReportProgress): Row[] {
  return samples.map((sample, place) => {
    report('Counting words', place + 1, samples.length);
    return encode(sample);
  });
}

/** `shares` says, by column, how far each word moved the score. */
export function explainScore(model: WordModel, scores: number[], shares?: Features): ContentScore {
  const logOdds = predict(model.calibration, scores);
  const sign = logOdds > 0 ? 1 : -1;
  const { indices = [], values = [] } = shares ?? {};
  const strongest = [...indices.keys()]
    .filter((i) => sign * values[i]! > 0)
    .sort((a, b) => sign * (values[b]! - values[a]!))
    .slice(0, WORDS_SHOWN);
  const words = [...new Set(strongest.map((i) => model.vocabulary.terms[indices[i]!]!))];
  const examples = words.length > 0 ? `, above all: ${words.join(', ')}` : '';
  const text = `The wording is like that of ${sign > 0 ? 'spam' : 'good mail'}${examples}.`;
  return { logOdds, reasons: [{ id: 'wording', text, weight: logOdds, words }] };
}
