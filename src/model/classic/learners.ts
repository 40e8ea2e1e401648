// Each classic kind is a way to read a message and one or more methods. Logistic regression on their out-of-fold
// scores calibrates a lone method, and stacks several.
import type { Features } from '../features.ts';
import { fitCalibration } from '../fitting/calibration.ts';
import { seededRandom } from '../fitting/random.ts';
import { fileOf } from '../fitting/saved.ts';
import { foldsOf } from '../fitting/split.ts';
import type { Learner, TrainingOptions } from '../model.ts';
import { boostedTrees } from '../trees/boosted.ts';
import { decisionTree, randomForest } from '../trees/forest.ts';
import { type Reading, stemCounts, TOP_WORDS, Vocabulary } from '../words/vocabulary.ts';
import { encodeAll, explainScore, openWordModel, saveWordModel } from '../words/word-model.ts';
import { gaussianBayes as gaussian, multinomialBayes } from './bayes.ts';
import { crossFit, type Method, partOf } from './method.ts';
import { linearSvm } from './svm.ts';

interface Recipe {
  kind: string;
  reading(options: TrainingOptions): Reading;
  /** By the name of the file that each is saved in. */
  methods: Record<string, Method>;
  foldCount: number;
}

function classicLearner({ kind, reading, methods, foldCount }: Recipe): Learner {
  const names = Object.keys(methods);
  return {
    async train(samples, report, options = {}) {
      const random = seededRandom(options.seed);
      const folds = foldsOf(samples, foldCount, random);
      const vocabulary = Vocabulary.fit(samples, reading(options), report);
      const rows = encodeAll(samples, ({ message }) => vocabulary.rowOf(message), report);
      const labels = samples.map(({ isSpam }) => isSpam);
      const matrix = { rows, labels, columnCount: vocabulary.terms.length };
      const context = { random, advance: (share: number) => report('Fitting', Math.floor(100 * share), 100) };
      const fits = names.map((name, i) => crossFit(methods[name]!, matrix, folds, partOf(context, i, names.length)));
      const scores = rows.map((_, place) => fits.map((fit) => fit.heldOutScores[place]!));
      const data = Object.fromEntries(fits.map((fit, i) => [`${names[i]}.bin`, new Uint8Array(fit.parameters.buffer)]));
      const model = saveWordModel(kind, { vocabulary, calibration: fitCalibration(scores, labels) }, data);
      return { ...model, lossCurve: fits.length === 1 ? fits[0]!.lossCurve : undefined };
    },
    open(files) {
      const model = openWordModel(files);
      const columnCount = model.vocabulary.terms.length;
      const scorers = names.map((name) =>
        methods[name]!.open(new Float32Array(fileOf(files, `${name}.bin`).buffer), columnCount),
      );
      const byColumn = new Float32Array(columnCount);
      return (message) => {
        const row = model.vocabulary.rowOf(message);
        const shares: Features = { indices: row.indices, values: new Float32Array(row.indices.length) };
        const scores = scorers.map((score, i) => {
          const result = score(row, byColumn);
          for (let j = 0; j < row.indices.length; j++) {
            shares.values[j]! += model.calibration[i + 1]! * byColumn[row.indices[j]!]!;
            byColumn[row.indices[j]!] = 0;
          }
          return result;
        });
        return explainScore(model, scores, shares);
      };
    },
  };
}

function single(kind: string, reading: Recipe['reading'], method: Method, foldCount: number): Learner {
  return classicLearner({ kind, reading, methods: { [kind]: method }, foldCount });
}

const topWords = (): Reading => TOP_WORDS;

export const svm = single('svm', topWords, linearSvm, 5);
export const forest = single('forest', topWords, randomForest({ treeCount: 50, isBalanced: false }), 3);
export const boosted = single('boosted', topWords, boostedTrees({ rate: 0.3, rowShare: 1 }), 3);
export const bayes = single('bayes', stemCounts, multinomialBayes(1), 10);
export const gaussianBayes = single('gaussian-bayes', stemCounts, gaussian, 10);
export const tree = single('tree', stemCounts, decisionTree, 5);
export const stack = classicLearner({
  kind: 'stack',
  reading: () => ({ ...TOP_WORDS, fields: ['body', 'subject', 'from', 'to'], size: 1000 }),
  methods: {
    forest: randomForest({ treeCount: 100, isBalanced: true }),
    boosted: boostedTrees({ rate: 0.1, rowShare: 0.7 }),
    bayes: multinomialBayes(0.1),
  },
  foldCount: 3,
});
