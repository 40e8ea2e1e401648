import { workerData } from 'node:worker_threads';
import { answerCalls } from '../runtime/thread.ts';
import { createExaminer } from './examiner.ts';

answerCalls(createExaminer(workerData));
