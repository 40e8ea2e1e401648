// Which held mail each recipient has been sent a digest of, and which node is sending the next.
import { type Selectable, sql } from 'kysely';
import { chunksOf } from '../runtime/chunks.ts';
import type { Tables } from './format.ts';
import type { Store } from './store.ts';

export type DigestItem = Pick<Selectable<Tables['held']>, 'id' | 'time' | 'from_address' | 'sender' | 'subject'>;

/** Longer than any wait for Postfix. After it, a digest that failed or whose node died is tried again. */
const CLAIM_MS = 600_000;
const IDS_PER_QUERY = 500;

const IS_NEW = sql<boolean>`not exists (select 1 from digested d where d.id = r.id and d.mailbox = r.mailbox)`;

/** Those with news from before the scheduled time `slot`, whose digest for it has not been sent. */
export async function mailboxesDue({ reader }: Store, slot: number): Promise<string[]> {
  const rows = await reader
    .selectFrom('held_recipients as r')
    .innerJoin('held', 'held.id', 'r.id')
    .select('r.mailbox')
    .distinct()
    .where(IS_NEW)
    .where('held.time', '<=', slot)
    .where('r.mailbox', 'not in', reader.selectFrom('digests').select('mailbox').where('slot', '>=', slot))
    .execute();
  return rows.map(({ mailbox }) => mailbox);
}

/** Resolves to whether this node is the one to send it. */
export async function claimDigest({ db }: Store, mailbox: string, slot: number, now: number): Promise<boolean> {
  const claim = { claimed_until: now + CLAIM_MS };
  const row = await db
    .insertInto('digests')
    .values({ mailbox, slot: 0, ...claim })
    .onConflict((conflict) =>
      conflict
        .column('mailbox')
        .doUpdateSet(claim)
        .where('digests.slot', '<', slot)
        .where('digests.claimed_until', '<=', now),
    )
    .returning('mailbox')
    .executeTakeFirst();
  return row !== undefined;
}

/** What no digest has listed yet, likeliest mistakes first. */
export function newItemsOf({ reader }: Store, mailbox: string): Promise<DigestItem[]> {
  const ids = reader.selectFrom('held_recipients as r').select('r.id').where('r.mailbox', '=', mailbox).where(IS_NEW);
  const query = reader.selectFrom('held').select(['id', 'time', 'from_address', 'sender', 'subject']);
  return query.where('id', 'in', ids).orderBy('probability').orderBy('id').execute();
}

export async function finishDigest(store: Store, mailbox: string, slot: number, ids: string[]): Promise<void> {
  const { db, quarantine } = store;
  await db.updateTable('digests').set({ slot, claimed_until: 0 }).where('mailbox', '=', mailbox).execute();
  for (const some of chunksOf(ids, IDS_PER_QUERY)) {
    const stillHeld = db.selectFrom('held_recipients').select(['id', 'mailbox']).where('mailbox', '=', mailbox);
    await db
      .insertInto('digested')
      .columns(['id', 'mailbox'])
      .expression(stillHeld.where('id', 'in', some))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await quarantine.markTold(some, mailbox);
  }
}
