// Sends digests when they are due, and removes old logins and audit entries.
import { describeError } from '../config/user-error.ts';
import { digestSettings, lastSlot, sendDigests } from '../filter/digest/send.ts';
import type { Site } from '../filter/site.ts';
import { expireAudit } from '../store/audit.ts';
import { Credentials } from '../store/credentials.ts';

const TICK_MS = 60_000;
const FIRST_TICK_MS = 1000;
const DAY_MS = 86_400_000;

/** Gives the function that stops it, which waits for a digest that is being sent. */
export function startHousekeeping(site: Site): () => Promise<void> {
  const { store, log } = site;
  const stopping = new AbortController();
  let finishedSchedule = '';
  let nextCleaning = 0;

  async function sendDue(): Promise<void> {
    const settings = digestSettings(site.config);
    if (!settings) return;
    const slot = lastSlot(settings.at, Date.now());
    const schedule = `${slot} ${settings.to}`;
    if (schedule === finishedSchedule) return;
    const { sent, failed, waiting } = await sendDigests(site, slot, { signal: stopping.signal });
    if (sent.length > 0) log.info({ count: sent.length }, 'sent digests');
    if (failed.length > 0) log.warn({ count: failed.length, ...failed[0] }, 'cannot send some digests yet');
    if (failed.length + waiting === 0) finishedSchedule = schedule;
  }

  async function tick(): Promise<void> {
    try {
      await sendDue();
      if (Date.now() >= nextCleaning) {
        await new Credentials(store.db).expire();
        await expireAudit(store, Date.now() - site.config.audit.retentionDays * DAY_MS);
        nextCleaning = Date.now() + DAY_MS;
      }
    } catch (error) {
      log.warn({ cause: describeError(error) }, 'cannot send digests or remove old logins yet');
    }
    if (!stopping.signal.aborted) schedule(TICK_MS);
  }

  let running: Promise<void> | undefined;
  let timer: NodeJS.Timeout;
  function schedule(delayMs: number): void {
    timer = setTimeout(() => (running = tick()), delayMs).unref();
  }
  schedule(FIRST_TICK_MS);
  return async () => {
    stopping.abort();
    clearTimeout(timer);
    await running;
  };
}
