// Trees grown until their leaves are pure: one alone, or a random forest.
import type { Method, RowScorer } from '../classic/method.ts';
import { squaredPull, TreeBuilder } from './builder.ts';
import { sumOfTrees } from './nodes.ts';

const FULL_GROWTH = { maxDepth: Infinity, penalty: 0, minWeight: 1e-6 };
/** Keeps the log-odds of a unanimous vote finite. */
const DOUBT = 0.01;

function logOddsOfVote(nodes: Float32Array, columnCount: number): RowScorer {
  const vote = sumOfTrees(nodes, columnCount);
  return (row, shares) => {
    const spamShare = vote(row, shares);
    return Math.log((spamShare + DOUBT) / (1 - spamShare + DOUBT));
  };
}

/** Minus the entropy of the labels, so that a split makes the most of its information gain. */
function information(spam: number, all: number): number {
  const ham = all - spam;
  return (spam > 0 ? spam * Math.log(spam / all) : 0) + (ham > 0 ? ham * Math.log(ham / all) : 0);
}

export const decisionTree: Method = {
  fit(matrix, { random }) {
    const builder = new TreeBuilder(
      matrix,
      { ...FULL_GROWTH, worth: information, columnsTried: Infinity, scale: 1 },
      random,
    );
    builder.weights.fill(1);
    builder.pulls.set(matrix.labels.map(Number));
    return { parameters: Float32Array.from(builder.grow()) };
  },
  open: logOddsOfVote,
};

/** In a balanced forest, all the ham weighs as much as all the spam. */
export function randomForest({ treeCount, isBalanced }: { treeCount: number; isBalanced: boolean }): Method {
  return {
    fit(matrix, { random, advance }) {
      const { labels, columnCount } = matrix;
      const columnsTried = Math.ceil(Math.sqrt(columnCount));
      const rules = { ...FULL_GROWTH, worth: squaredPull, columnsTried, scale: 1 / treeCount };
      const builder = new TreeBuilder(matrix, rules, random);
      const spamCount = labels.filter(Boolean).length;
      const spamWeight = isBalanced ? (labels.length - spamCount) / spamCount : 1;
      const trees = Array.from({ length: treeCount }, (_, tree) => {
        advance(tree / treeCount);
        builder.weights.fill(0);
        builder.pulls.fill(0);
        for (let draw = 0; draw < labels.length; draw++) {
          const row = Math.floor(random() * labels.length);
          builder.weights[row]! += labels[row] ? spamWeight : 1;
          if (labels[row]) builder.pulls[row]! += spamWeight;
        }
        return builder.grow();
      });
      return { parameters: Float32Array.from(trees.flat()) };
    },
    open: logOddsOfVote,
  };
}
