// A sparse matrix with its values sorted into a few bins for each column, readable by row and by column.
import type { Matrix } from '../classic/method.ts';

const MAX_BINS = 16;

/** Entries in runs: those of line `i` stand from `starts[i]` up to `starts[i + 1]`. */
interface Lines {
  starts: Int32Array;
  /** For a row, each entry's column; for a column, its row. */
  crossings: Int32Array;
  bins: Int32Array;
}

/** Bins are numbered through all columns. Zero has no entry and no bin. */
export interface BinnedMatrix {
  byRow: Lines;
  byColumn: Lines;
  /** By column, and one more at the end. */
  firstBins: Int32Array;
  /** By bin: its values are above this, and those of lower bins are not. */
  floors: number[];
}

function startsOf(lengths: ArrayLike<number>): Int32Array {
  const starts = new Int32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) starts[i + 1] = starts[i]! + lengths[i]!;
  return starts;
}

function emptyLines(lengths: ArrayLike<number>): Lines {
  const starts = startsOf(lengths);
  return { starts, crossings: new Int32Array(starts.at(-1)!), bins: new Int32Array(starts.at(-1)!) };
}

/** Bins of about equal size. Equal values share one, so each small count has its own. */
function floorsOf(values: Float32Array): number[] {
  const sorted = values.toSorted();
  const floors = [0];
  const size = sorted.length / MAX_BINS;
  for (let i = 1, start = 0; i < sorted.length; i++) {
    if (i - start < size || sorted[i] === sorted[i - 1]) continue;
    floors.push(sorted[i - 1]!);
    start = i;
  }
  return floors;
}

export function binMatrix({ rows, columnCount }: Matrix): BinnedMatrix {
  const columnLengths = new Int32Array(columnCount);
  for (const { indices } of rows) for (const column of indices) columnLengths[column]!++;
  const byColumn = emptyLines(columnLengths);
  const values = new Float32Array(byColumn.bins.length);
  const nextInColumn = byColumn.starts.slice();
  for (const [place, row] of rows.entries()) {
    for (let i = 0; i < row.indices.length; i++) {
      const entry = nextInColumn[row.indices[i]!]!++;
      byColumn.crossings[entry] = place;
      values[entry] = row.values[i]!;
    }
  }

  const byRow = emptyLines(rows.map(({ indices }) => indices.length));
  const nextInRow = byRow.starts.slice();
  const firstBins = new Int32Array(columnCount + 1);
  const floors: number[] = [];
  for (let column = 0; column < columnCount; column++) {
    const start = byColumn.starts[column]!;
    const end = byColumn.starts[column + 1]!;
    firstBins[column + 1] = floors.push(...floorsOf(values.subarray(start, end)));
    for (let entry = start; entry < end; entry++) {
      let bin = floors.length - 1;
      while (values[entry]! <= floors[bin]!) bin--;
      const inRow = nextInRow[byColumn.crossings[entry]!]!++;
      byColumn.bins[entry] = bin;
      byRow.bins[inRow] = bin;
      byRow.crossings[inRow] = column;
    }
  }
  return { byRow, byColumn, firstBins, floors };
}
