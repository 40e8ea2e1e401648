import type { ReportProgress } from '../model/model.ts';
import { createProgress } from './progress.ts';

/** The bar is cleared before a result or an error is printed. */
export function withProgress<Result>(work: (report: ReportProgress) => Promise<Result>): Promise<Result> {
  const progress = createProgress();
  return work(progress.update).finally(progress.finish);
}
