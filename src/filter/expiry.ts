import { describeError } from '../config/user-error.ts';
import type { Site } from './site.ts';

const DAY_MS = 86_400_000;
const INTERVAL_MS = 600_000;
/** Whoever is first told of old mail gets this long to act on it. */
const GRACE_DAYS = 7;

/** Several nodes may run this at once: each row is deleted by one of them. */
export async function expire({ config, store, log }: Site, now: number = Date.now()): Promise<void> {
  const daysAgo = (days: number): number => now - days * DAY_MS;
  const { retentionDays } = config.quarantine;
  const count = await store.quarantine.expire(daysAgo(retentionDays), daysAgo(Math.min(retentionDays, GRACE_DAYS)));
  if (count > 0) log.info({ count }, 'held mail expired');
  await store.history.expire(daysAgo(config.history.retentionDays));
}

/** Gives the function that stops it. */
export function startExpiry(site: Site): () => void {
  const run = (): Promise<void> =>
    expire(site).catch((error) => site.log.warn({ cause: describeError(error) }, 'cannot expire old mail yet'));
  const timer = setInterval(run, INTERVAL_MS).unref();
  void run();
  return () => clearInterval(timer);
}
