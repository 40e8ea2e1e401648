import * as z from 'zod';
import { amount, hostAndPort, list, text, url } from '../values.ts';

export const storageKeys = {
  database: z
    .strictObject({
      url: url('postgres', 'postgresql').describe('A PostgreSQL database. Without it, SQLite in `stateDir` is used.'),
    })
    .optional(),
  redis: z
    .strictObject({
      url: url('redis', 'rediss')
        .prefault('redis://127.0.0.1')
        .describe(
          'The verdict cache; without `redis` it is in the process. Its password and TLS also serve Sentinel and Cluster.',
        ),
      sentinels: list(hostAndPort).prefault([]).describe('Sentinels to ask for the master.'),
      masterName: text.prefault('mymaster').describe('The name under which they know it.'),
      cluster: list(hostAndPort).prefault([]).describe('Some nodes of a Redis Cluster.'),
    })
    .optional(),
  cache: z
    .strictObject({
      ttlSeconds: amount(0, 2_592_000)
        .prefault(3600)
        .describe('How long a content verdict is kept; 0 turns the cache off.'),
    })
    .prefault({}),
  quarantine: z
    .strictObject({
      retentionDays: amount(0, 36_500)
        .prefault(30)
        .describe('Held mail expires at this age, once someone has been told of it.'),
    })
    .prefault({}),
  history: z
    .strictObject({ retentionDays: amount(0, 36_500).prefault(30).describe('How long decisions are kept.') })
    .prefault({}),
};
