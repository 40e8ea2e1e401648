// One SQLite connection. It has a thread to itself, so that a commit, a lock or a long search never stalls mail.
import { workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import type { QueryResult } from 'kysely';
import { answerCalls } from '../runtime/thread.ts';

const LOCK_WAIT_MS = 10_000;
const MAX_PREPARED = 200;

let database: Database.Database | undefined;
const prepared = new Map<string, Database.Statement>();

function open(): Database.Database {
  const opened = new Database(workerData as string, { timeout: LOCK_WAIT_MS });
  try {
    // Each page is a system call, and a held message fills several of the usual size.
    opened.exec('PRAGMA page_size = 8192');
    // Without FULL, a power cut could take back a commit that we answered with 250.
    opened.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -4000');
    opened.exec('PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 67108864');
  } catch (error) {
    opened.close();
    throw error;
  }
  return opened;
}

function prepare(sql: string): Database.Statement {
  database ??= open();
  let statement = prepared.get(sql);
  if (!statement) {
    if (prepared.size >= MAX_PREPARED) prepared.clear();
    statement = database.prepare(sql);
    prepared.set(sql, statement);
  }
  return statement;
}

const api = {
  execute(sql: string, parameters: readonly unknown[]): QueryResult<unknown> {
    // SQLite rolls back by itself on a full disk, and a second rollback would hide that cause.
    if (sql === 'rollback' && !database?.inTransaction) return { rows: [] };
    const statement = prepare(sql);
    if (statement.reader) return { rows: statement.all(parameters) };
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  },
  close(): void {
    database?.close();
  },
};

export type SqliteApi = typeof api;
answerCalls(api);
