import { type RawBuilder, sql } from 'kysely';
import { mailboxOf, normaliseAddress } from '../../mail/address.ts';
import { type HeldItem, withRecipients } from '../quarantine.ts';
import type { Engine } from '../schema/columns.ts';
import { DOUBT_RANK } from '../schema/review.ts';
import { postgresMatch, sqliteQueryOf } from '../schema/words.ts';
import type { Store } from '../store.ts';
import { anyOf, contains, idIn, type Page, parseCursor, parseTerms, type Search, scanFor, type Term } from './terms.ts';

export const HELD_ORDERS = ['doubt', 'newest', 'oldest'] as const;

export interface HeldSearch extends Search {
  order: (typeof HELD_ORDERS)[number];
  minProbability?: number;
  maxProbability?: number;
  /** Confines the search, and all that it tells, to one recipient. */
  mailbox?: string;
}

export interface HeldPage extends Page<HeldItem> {
  /** How many match from this page on, counted up to MAX_COUNT + 1. */
  count: number;
}

const MAX_COUNT = 1000;

/** "+ 0" and "|| ''" keep the planner on the index that gives the order, instead of fetching each match. */
function matches(engine: Engine, { text, fields, phrase }: Term): RawBuilder<boolean> {
  const places: RawBuilder<unknown>[] = [];
  const own = fields.filter((field) => field !== 'to');
  if (own.length > 0 && !phrase) places.push(scanFor(engine, text, own));
  else if (own.length > 0 && phrase) {
    const phrases = [{ ...phrase, fields: own }];
    const found =
      engine === 'sqlite'
        ? sql`select rowid from held_words(${sqliteQueryOf(phrases)})`
        : sql`select seq from held where ${postgresMatch('held', phrases)}`;
    places.push(sql`seq + 0 in (${found})`);
  }
  if (fields.includes('to')) {
    const address = normaliseAddress(text);
    // A mailbox has no +extension.
    const [ofMailbox, ofRecipient] = address.includes('+')
      ? [mailboxOf(address).split('+')[0]!, address]
      : [address, ''];
    places.push(sql`id || '' in (select id from held_recipients
      where mailbox in (select mailbox from mailboxes where ${contains(engine, ['mailbox'], ofMailbox)})
      ${ofRecipient ? sql`and ${contains(engine, ['recipient'], ofRecipient)}` : sql``})`);
  }
  return anyOf(places);
}

export async function searchHeld({ reader, engine }: Store, search: HeldSearch): Promise<HeldPage> {
  const { text = '', order, mailbox, since, until, minProbability, maxProbability, after, limit } = search;
  // The rank would tell a recipient that another has blocked the sender.
  const doubt = mailbox === undefined ? DOUBT_RANK : 'probability';
  const key = sql.raw<number>(order === 'doubt' ? doubt : 'time');
  const direction = order === 'newest' ? 'desc' : 'asc';
  const visible = reader
    .selectFrom('held_recipients')
    .$if(mailbox !== undefined, (all) => all.where('mailbox', '=', mailbox!));
  // Listed once for all terms, since there are far fewer mailboxes than messages.
  const withMailboxes = reader.with(
    (table) => table('mailboxes').materialized(),
    () => visible.select('mailbox').distinct(),
  );
  let query = withMailboxes.selectFrom('held').select(['id', key.as('key')]);
  if (mailbox !== undefined) query = query.where('id', 'in', visible.select('id'));
  const id = idIn(text);
  const byId = id ? await query.where('id', '=', id).execute() : [];

  const terms = parseTerms(text, mailbox === undefined ? ['from', 'to', 'subject'] : ['from', 'subject']);
  for (const term of terms) query = query.where(matches(engine, term));
  const time = sql.raw<number>(order === 'doubt' ? 'time + 0' : 'time');
  if (since !== undefined) query = query.where(time, '>=', since);
  if (until !== undefined) query = query.where(time, '<', until);
  if (minProbability !== undefined) query = query.where('probability', '>=', minProbability);
  if (maxProbability !== undefined) query = query.where('probability', '<=', maxProbability);
  if (after !== undefined) {
    const [value, tie] = parseCursor(after, order === 'doubt' ? 'probability' : 'whole', 'id');
    const beyond = sql.raw(direction === 'asc' ? '>' : '<');
    const bound = sql`cast(${value} as ${sql.raw(order === 'doubt' ? 'double precision' : 'bigint')})`;
    query = query.where(
      sql<boolean>`${key} ${beyond}= ${bound} and (${key} ${beyond} ${bound} or id ${beyond} ${tie})`,
    );
  }
  query = query.orderBy(key, direction).orderBy('id', direction);
  const found = byId.length > 0 ? byId : await query.limit(MAX_COUNT + 1).execute();

  const ids = found.slice(0, limit).map((row) => row.id);
  const rows = ids.length > 0 ? await reader.selectFrom('held').selectAll().where('id', 'in', ids).execute() : [];
  rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const items = (await withRecipients(reader, rows)).flatMap((item) => heldFor(item, mailbox) ?? []);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { items, count: found.length, next: last && `${last.key}_${last.id}` };
}

/** These say what other people here have listed, reported or written. */
const SHARED_REASON = /^(?:allow-list|block-list|correspondent)$/;

/** The item as one recipient may know it, or undefined if it is not held for them. */
export function heldFor(item: HeldItem, mailbox: string | undefined): HeldItem | undefined {
  if (mailbox === undefined) return item;
  const recipients = item.recipients.filter((recipient) => mailboxOf(recipient) === mailbox);
  if (recipients.length === 0) return undefined;
  return { ...item, recipients, reasons: item.reasons.filter(({ id }) => !SHARED_REASON.test(id)) };
}
