import { LRUCache } from 'lru-cache';
import type { Config } from '../config/schema.ts';
import type { Log } from '../runtime/log.ts';

/** Never fails and never takes long: any trouble is a miss. Values are JSON data that nobody changes. */
export interface Cache<Value> {
  get(key: string): Promise<Value | undefined> | Value | undefined;
  set(key: string, value: Value): void;
  close(): void;
}

const MAX_ENTRIES = 4000;

export async function openCache<Value extends object>(config: Config, log: Log): Promise<Cache<Value> | undefined> {
  const ttlMs = Math.ceil(config.cache.ttlSeconds * 1000);
  if (ttlMs === 0) return undefined;
  if (config.redis) return (await import('./redis.ts')).createRedisCache(config.redis, ttlMs, log);
  const entries = new LRUCache<string, Value>({ max: MAX_ENTRIES, ttl: ttlMs });
  return { get: (key) => entries.get(key), set: (key, value) => entries.set(key, value), close: () => entries.clear() };
}
