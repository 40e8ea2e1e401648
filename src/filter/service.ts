// Everything that the doors and the commands share, wired once.
import { EventEmitter } from 'node:events';
import { openCache } from '../cache/cache.ts';
import type { Config } from '../config/schema.ts';
import { describeError, UserError } from '../config/user-error.ts';
import { type ModelFiles, readModelFiles } from '../model/files.ts';
import type { Log } from '../runtime/log.ts';
import { Roster } from '../runtime/roster.ts';
import { loadKnownDomains } from '../sender/known-domains.ts';
import type { Decision } from '../store/history.ts';
import type { ListEntry } from '../store/lists.ts';
import { openStore } from '../store/store.ts';
import type { Arrival, Verdict } from './door.ts';
import { ExaminerPool } from './examiner-pool.ts';
import { judge, type Pipeline } from './judge.ts';
import { Learning } from './learning/learning.ts';
import { Policies } from './policy.ts';
import { Scanner } from './scanner.ts';
import type { Site } from './site.ts';

export interface ServiceEvents {
  decision: [decision: Decision, scan: { isCached: boolean; seconds: number }];
  /** Postfix could not be reached, or broke off. */
  upstreamError: [];
  /** A message got a 4xx for a fault in the pipeline. */
  fault: [];
}

export interface Service extends Site {
  readonly events: EventEmitter<ServiceEvents>;
  /** Held copies are on disk when this resolves. It fails, having logged why, on any fault of ours: answer 4xx. */
  judge(arrival: Arrival): Promise<Verdict>;
}

export interface RunningService extends Service {
  /** Throws, and changes nothing, if the model or another file that the configuration names will not do. */
  reload(config: Config): Promise<void>;
  close(): Promise<void>;
}

interface Generation extends Pipeline {
  inFlight: Roster<Promise<unknown>>;
  close(): Promise<void>;
}

export async function startService(firstConfig: Config, log: Log): Promise<RunningService> {
  const firstModel = readModelFiles(firstConfig.model);
  // The threads start while the database opens.
  const firstPool = startPool(firstConfig, firstModel);
  firstPool.catch(() => {});
  const store = await openStore(firstConfig, log, { waitForPostgres: true });
  const learning = new Learning(firstConfig, firstModel, store, log);
  const events = new EventEmitter<ServiceEvents>();
  let listEntries: ListEntry[] = [];

  async function assemble(config: Config, model: ModelFiles, starting: Promise<ExaminerPool>): Promise<Generation> {
    const examiner = await starting;
    try {
      const knownDomains = config.knownDomains ? loadKnownDomains(config.knownDomains) : undefined;
      const cache = await openCache(config, log);
      const warn = (text: string): void => log.warn(text);
      const scanner = new Scanner({ config, model, examiner, knownDomains, cache, learning, warn });
      const inFlight = new Roster<Promise<unknown>>();
      const close = async (): Promise<void> => {
        await Promise.allSettled(inFlight);
        cache?.close();
        await examiner.close();
      };
      return { config, scanner, policies: new Policies(config, listEntries), inFlight, close };
    } catch (error) {
      await examiner.close();
      throw error;
    }
  }

  let current = await assemble(firstConfig, firstModel, firstPool);
  store.changes.follow('lists', async () => {
    listEntries = await store.lists.entries();
    current.policies = new Policies(current.config, listEntries);
  });
  await store.changes.catchUp();
  learning.fitter.keepFitted();

  const service: RunningService = {
    log,
    store,
    learning,
    events,
    get config(): Config {
      return current.config;
    },
    async judge(arrival: Arrival): Promise<Verdict> {
      await store.changes.catchUp();
      const { inFlight } = current;
      const judging = judge(service, current, arrival);
      const ticket = inFlight.add(judging);
      try {
        return await judging;
      } catch (error) {
        log.error(
          { door: arrival.door, sender: arrival.envelope.sender, cause: describeError(error) },
          'deferred a message',
        );
        events.emit('fault');
        throw error;
      } finally {
        inFlight.take(ticket);
      }
    },
    async reload(config: Config): Promise<void> {
      const model = readModelFiles(config.model);
      const next = await assemble(config, model, startPool(config, model));
      try {
        await learning.reload(config, model);
      } catch (error) {
        await next.close();
        throw error;
      }
      const previous = current;
      current = Object.assign(next, { policies: new Policies(config, listEntries) });
      void previous.close();
    },
    async close(): Promise<void> {
      await current.close();
      await learning.close();
      await store.close();
    },
  };
  return service;
}

async function startPool(config: Config, model: ModelFiles): Promise<ExaminerPool> {
  const pool = new ExaminerPool({ model, dns: config.dns }, config.workers);
  try {
    await pool.ready();
    return pool;
  } catch (error) {
    await pool.close();
    throw new UserError(`cannot load the model: ${describeError(error)}`);
  }
}
