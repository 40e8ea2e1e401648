import { constants, getPriority, setPriority } from 'node:os';
import { workerData } from 'node:worker_threads';
import { answerCalls } from '../runtime/thread.ts';
import { createExaminer, type ExaminerSetup } from './examiner.ts';

const setup: ExaminerSetup = workerData.setup;
// On Linux a priority belongs to the thread, not the process.
if (workerData.isForLargeMail && process.platform === 'linux')
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
answerCalls(createExaminer(setup));
