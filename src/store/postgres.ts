import type { Socket } from 'node:net';
import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';

const CONNECT_TIMEOUT_MS = 5000;
const MAX_SILENCE_MS = 20_000;

export function postgresDialect(url: string): Dialect {
  // Times and counts are 64-bit columns that fit a double; pg would give them as strings.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: 4,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  });
  const socketOf = (client: pg.PoolClient): Socket => (client as unknown as pg.Client).connection.stream as Socket;
  // A broken connection fails its query and leaves the pool; unheard, its error events would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => {
    client.on('error', () => {});
    const socket = socketOf(client);
    socket.on('timeout', () => socket.destroy(new Error(`PostgreSQL was silent for ${MAX_SILENCE_MS / 1000} seconds`)));
  });
  // pg's own query_timeout would put the connection back in the pool, perhaps inside a transaction.
  pool.on('acquire', (client) => socketOf(client).setTimeout(MAX_SILENCE_MS));
  pool.on('release', (_error, client) => socketOf(client).setTimeout(0));
  return new PostgresDialect({ pool });
}
