// Loaded into the server under test. Its workers are threads, which no signal can reach, so SIGUSR2 ends one from within.
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const threads = new Set();
  process.on('worker', (thread) => threads.add(thread.once('exit', () => threads.delete(thread))));
  // The oldest, so that every kind has its turn.
  process.on('SIGUSR2', () => threads.values().next().value?.terminate());
}
