// Puts mail in the quarantine durably. Messages that arrive during a commit share the next one, and its fsync.
import { mailboxOf } from '../mail/address.ts';
import { chunksOf, countWithinBytes } from '../runtime/chunks.ts';
import type { Database } from './format.ts';
import { type Summary, summaryToRow } from './summary.ts';

export interface Hold {
  summary: Summary;
  recipients: string[];
  raw: Buffer;
  /** Set while the sender may still be told to try again; a hold with the same key is then that retry. */
  retryKey?: string;
}

interface Waiter extends Hold {
  resolve(id: string): void;
  reject(error: unknown): void;
}

const MAX_BATCH_BYTES = 8 << 20;
const MAX_BATCH_MESSAGES = 200;
const RECIPIENTS_PER_INSERT = 2000;

export class HoldWriter {
  private readonly db: Database;
  private readonly waiting: Waiter[] = [];
  private isWriting = false;

  constructor(db: Database) {
    this.db = db;
  }

  /** Resolves, with the item's id, once it is on disk. */
  hold(hold: Hold): Promise<string> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ ...hold, resolve, reject });
      if (!this.isWriting) void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    this.isWriting = true;
    while (this.waiting.length > 0) {
      const count = countWithinBytes(this.waiting, ({ raw }) => raw.length, MAX_BATCH_BYTES);
      const batch = this.waiting.splice(0, Math.min(count, MAX_BATCH_MESSAGES));
      try {
        const ids = await this.db.transaction().execute((transaction) => writeBatch(transaction, batch));
        for (const [index, waiter] of batch.entries()) waiter.resolve(ids[index]!);
      } catch (error) {
        // Those behind would meet the same fault, each after its own long wait.
        for (const waiter of [...batch, ...this.waiting.splice(0)]) waiter.reject(error);
      }
    }
    this.isWriting = false;
  }
}

async function writeBatch(db: Database, holds: Hold[]): Promise<string[]> {
  const keys = holds.flatMap(({ retryKey }) => retryKey ?? []);
  const earlier =
    keys.length > 0
      ? await db.selectFrom('held').select(['id', 'retry_key']).where('retry_key', 'in', keys).execute()
      : [];
  const ids = holds.map((hold) => earlier.find((row) => row.retry_key === hold.retryKey)?.id ?? hold.summary.id);
  const fresh = holds.filter((hold, index) => ids[index] === hold.summary.id);
  if (fresh.length === 0) return ids;

  const items = fresh.map(({ summary, retryKey }) =>
    Object.assign(summaryToRow(summary), { retry_key: retryKey ?? null }),
  );
  await db.insertInto('held').values(items).execute();
  await db
    .insertInto('held_bodies')
    .values(fresh.map(({ summary, raw }) => ({ id: summary.id, raw })))
    .execute();
  const recipients = fresh.flatMap(({ summary, recipients }) =>
    [...new Set(recipients)].map((recipient) => ({ id: summary.id, recipient, mailbox: mailboxOf(recipient) })),
  );
  for (const rows of chunksOf(recipients, RECIPIENTS_PER_INSERT)) {
    await db.insertInto('held_recipients').values(rows).execute();
  }
  return ids;
}
