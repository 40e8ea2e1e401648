// Trees as they are saved: one after another in a flat array, four numbers a node.
import type { RowScorer } from '../classic/method.ts';

export const NODE_SIZE = 4;
/** Where each number stands within a node. */
export const VALUE = 0;
export const COLUMN = 1;
/** A row goes right when its value is above this. */
export const THRESHOLD = 2;
/** How far on the left child stands; the right one follows it. 0 in a leaf. */
export const CHILD = 3;

/** A tree ends with the last child of any of its nodes. */
function rootsOf(nodes: Float32Array): number[] {
  const roots: number[] = [];
  for (let node = 0, last = -1; node < nodes.length; node += NODE_SIZE) {
    if (node > last) roots.push(node);
    if (nodes[node + CHILD]! > 0) last = Math.max(last, node + nodes[node + CHILD]! + NODE_SIZE);
  }
  return roots;
}

/** Adds up the leaves that a row reaches. A word's share is what the steps that it decided changed. */
export function sumOfTrees(nodes: Float32Array, columnCount: number): RowScorer {
  const roots = rootsOf(nodes);
  const dense = new Float32Array(columnCount);
  return ({ indices, values }, shares) => {
    for (let i = 0; i < indices.length; i++) dense[indices[i]!] = values[i]!;
    let sum = 0;
    for (let node of roots) {
      while (nodes[node + CHILD]! > 0) {
        const column = nodes[node + COLUMN]! | 0;
        const value = dense[column]!;
        const next = node + (nodes[node + CHILD]! | 0) + (value > nodes[node + THRESHOLD]! ? NODE_SIZE : 0);
        if (shares && value > 0) shares[column]! += nodes[next + VALUE]! - nodes[node + VALUE]!;
        node = next;
      }
      sum += nodes[node + VALUE]!;
    }
    for (const column of indices) dense[column] = 0;
    return sum;
  };
}
