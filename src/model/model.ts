import type { ParsedMessage } from '../mail/parse.ts';
import type { Reason } from '../mail/reason.ts';
import type { ModelFiles, TrainedModel } from './files.ts';

export interface ContentScore {
  /** Calibrated. */
  logOdds: number;
  reasons: Reason[];
}

export type Scorer = (message: ParsedMessage) => ContentScore | Promise<ContentScore>;

export interface Model {
  kind: string;
  /** A hash of its files. */
  version: string;
  /** Lower-case names of the headers that it reads beyond the fixed set. */
  extraHeaders: readonly string[];
  score: Scorer;
}

export interface Sample {
  message: ParsedMessage;
  isSpam: boolean;
}

export type ReportProgress = (label: string, done: number, total?: number) => void;

/** One kind of model. */
export interface Learner {
  train(samples: Sample[], report: ReportProgress): Promise<TrainedModel>;
  open(files: ModelFiles): Scorer | Promise<Scorer>;
}
