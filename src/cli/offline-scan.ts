// Scans stored mail as the server would, with what the site has learned, but without a cache and leaving no trace.
import type { Config } from '../config/schema.ts';
import { createExaminer } from '../filter/examiner.ts';
import { ExaminerPool } from '../filter/examiner-pool.ts';
import { Policies } from '../filter/policy.ts';
import { type Scan, Scanner, type ScanOptions } from '../filter/scanner.ts';
import type { Site } from '../filter/site.ts';
import type { StoredMessage } from '../mail/mailboxes.ts';
import { readModelFiles } from '../model/files.ts';
import { loadKnownDomains } from '../sender/known-domains.ts';
import { hasStore } from '../store/location.ts';

export interface OfflineScanner {
  scanner: Scanner;
  policies: Policies;
  /** In the order of `messages`. */
  scanAll<M extends StoredMessage>(messages: AsyncIterable<M>, options?: ScanOptions): AsyncGenerator<[M, Scan]>;
}

/** Below this many messages, starting threads costs more than it saves. */
const SCANS_BEFORE_THREADS = 100;
const MAX_IN_FLIGHT = 256;
const MAX_BYTES_IN_FLIGHT = 16 << 20;

export async function withOfflineScanner<T>(config: Config, work: (offline: OfflineScanner) => Promise<T>): Promise<T> {
  const model = readModelFiles(config.model);
  const setup = { model, dns: config.dns };
  const knownDomains = config.knownDomains ? loadKnownDomains(config.knownDomains) : undefined;

  // The model's code loads while the database opens.
  const examiner = createExaminer(setup);

  async function run(site?: Site): Promise<T> {
    await site?.learning.fitter.fitIfModelIsNew();
    await site?.store.changes.refresh();
    const policies = new Policies(config, (await site?.store.lists.entries()) ?? []);
    const parts = { config, model, knownDomains, learning: site?.learning, warn: console.warn };
    await examiner.ready();
    const scanner = new Scanner({ ...parts, examiner });
    const pool = new ExaminerPool(setup, config.workers);
    const threaded = new Scanner({ ...parts, examiner: pool });

    async function* scanAll<M extends StoredMessage>(
      messages: AsyncIterable<M>,
      options?: ScanOptions,
    ): AsyncGenerator<[M, Scan]> {
      const inFlight: [M, Promise<Scan>][] = [];
      let bytes = 0;
      let count = 0;
      let failure: unknown;
      try {
        for await (const message of messages) {
          const scanning = (count++ < SCANS_BEFORE_THREADS ? scanner : threaded).scan(message.raw, options);
          scanning.catch(() => {});
          inFlight.push([message, scanning]);
          bytes += message.raw.length;
          while (inFlight.length >= MAX_IN_FLIGHT || bytes > MAX_BYTES_IN_FLIGHT) {
            const [oldest, scan] = inFlight.shift()!;
            bytes -= oldest.raw.length;
            yield [oldest, await scan];
          }
        }
      } catch (error) {
        failure = error;
      }
      // Results that came before an unreadable file are still given.
      for (const [message, scan] of inFlight) yield [message, await scan];
      if (failure) throw failure;
    }
    return work({ scanner, policies, scanAll }).finally(() => pool.close());
  }
  return hasStore(config) ? (await import('../filter/site.ts')).withSite(config, run, model) : run();
}
