// Gradient-boosted trees in XGBoost's manner: each tree is a Newton step on the log loss, with an L2 penalty.
import type { Matrix, Method } from '../classic/method.ts';
import { meanLogLoss } from '../metrics.ts';
import type { LossCurve } from '../model.ts';
import { probabilityOf } from '../probability.ts';
import { squaredPull, TreeBuilder } from './builder.ts';
import { sumOfTrees } from './nodes.ts';

const TREE_COUNT = 100;

/** Adds a tree to the log-odds of the rows, and gives their loss. */
function addTree(tree: number[], { rows, labels, columnCount }: Matrix, logOdds: Float64Array): number {
  const score = sumOfTrees(Float32Array.from(tree), columnCount);
  for (const [place, row] of rows.entries()) logOdds[place]! += score(row);
  return meanLogLoss(logOdds, labels);
}

/** Each tree sees `rowShare` of the rows, and its values are shrunk by `rate`. */
export function boostedTrees({ rate, rowShare }: { rate: number; rowShare: number }): Method {
  const rules = { worth: squaredPull, maxDepth: 6, columnsTried: Infinity, penalty: 1, minWeight: 1, scale: rate };
  return {
    fit(matrix, { random, advance, validation }) {
      const builder = new TreeBuilder(matrix, rules, random);
      const logOdds = new Float64Array(matrix.rows.length);
      const validationLogOdds = new Float64Array(validation?.rows.length ?? 0);
      const lossCurve: LossCurve = { step: 'tree', training: [], validation: [] };
      const trees = Array.from({ length: TREE_COUNT }, (_, index) => {
        advance(index / TREE_COUNT);
        for (const [row, isSpam] of matrix.labels.entries()) {
          const probability = probabilityOf(logOdds[row]!);
          builder.pulls[row] = Number(isSpam) - probability;
          builder.weights[row] = random() < rowShare ? probability * (1 - probability) : 0;
        }
        const tree = builder.grow();
        lossCurve.training.push(addTree(tree, matrix, logOdds));
        if (validation) lossCurve.validation.push(addTree(tree, validation, validationLogOdds));
        return tree;
      });
      return { parameters: Float32Array.from(trees.flat()), lossCurve };
    },
    open: sumOfTrees,
  };
}
