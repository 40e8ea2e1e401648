import { constants, getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { workerData } from 'node:worker_threads';
import { answerCalls } from '../runtime/thread.ts';
import { createExaminer, type ExaminerSetup } from './examiner.ts';

const setup: ExaminerSetup = workerData.setup;
// On Linux a priority belongs to the thread, not the process.
if (workerData.isForLargeMail && process.platform === 'linux')
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const api = {
  ...createExaminer(setup),
  /** V8 would let the remains of several huge messages pile up. */
  collectGarbage(): void {
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
  },
};

export type ExaminerThread = typeof api;
answerCalls(api);
