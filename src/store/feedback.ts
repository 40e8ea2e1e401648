// What people have said about messages. Everything that a site has learned follows from these rows alone.
import { type Selectable, sql } from 'kysely';
import { chunksOf } from '../runtime/chunks.ts';
import type { Changes } from './changes.ts';
import type { Database, Tables } from './format.ts';
import { SITE } from './lists.ts';
import type { Label } from './schema/learning.ts';

type Row = Selectable<Tables['feedback']>;
export type FeedbackChange = Pick<
  Row,
  'seq' | 'revision' | 'digest' | 'owner' | 'label' | 'from_address' | 'proven_from' | 'sketch'
>;
export type NewFeedback = Omit<Row, 'seq' | 'revision' | 'label'> & { label: Label; copy?: Uint8Array };

/** `overruled`: a label guessed from a folder met one that a person gave. */
export type FeedbackOutcome = 'new' | 'relabelled' | 'known' | 'overruled';

export interface FeedbackEntry {
  id: number;
  time: number;
  label: Label;
  /** The mailbox that it is confined to; null when it counts for the whole site. */
  recipient: string | null;
  source: string;
  from: string;
  isAuthenticated: boolean;
  subject: string;
  digest: string;
}

/** Every condition that is given must hold. */
export interface FeedbackFilter {
  ids?: number[];
  digest?: string;
  label?: Label;
  recipient?: string;
  /** Only recipients' own feedback. */
  isPending?: boolean;
  source?: string;
  since?: number;
  /** For paging: ids below this one. */
  before?: number;
  limit?: number;
}

/** The source of labels that were guessed from the folder a message was in. */
export const MAILBOXES = 'mailboxes';

/** Rows in one transaction, which holds up other writers for as long as it lasts. */
const BATCH_SIZE = 200;
const PAGE_SIZE = 2000;

const keyOf = ({ digest, owner }: Pick<Row, 'digest' | 'owner'>): string => `${digest} ${owner}`;

export class Feedback {
  private readonly db: Database;
  private readonly reader: Database;
  private readonly changes: Changes;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor({ db, reader, changes }: { db: Database; reader: Database; changes: Changes }) {
    this.db = db;
    this.reader = reader;
    this.changes = changes;
  }

  async record(items: NewFeedback[]): Promise<FeedbackOutcome[]> {
    const outcomes: FeedbackOutcome[] = [];
    for (const batch of chunksOf(items, BATCH_SIZE))
      outcomes.push(...(await this.write((db, revision) => put(db, revision, batch))));
    return outcomes;
  }

  /** Newest first. */
  async list(filter: FeedbackFilter = {}): Promise<FeedbackEntry[]> {
    const { ids, digest, label, recipient, isPending, source, since, before, limit } = filter;
    if (ids?.length === 0) return [];
    let query = this.reader.selectFrom('feedback').selectAll().where('label', 'is not', null).orderBy('seq', 'desc');
    // Written out, since there may be more than a statement can have parameters.
    if (ids) query = query.where(sql<boolean>`seq in (${sql.raw(ids.map(Number).join())})`);
    if (digest) query = query.where('digest', '=', digest);
    if (label) query = query.where('label', '=', label);
    if (recipient !== undefined) query = query.where('owner', '=', recipient);
    if (isPending) query = query.where('owner', '!=', SITE);
    if (source !== undefined) query = query.where('source', '=', source);
    if (since !== undefined) query = query.where('time', '>=', since);
    if (before !== undefined) query = query.where('seq', '<', before);
    if (limit !== undefined) query = query.limit(limit);
    return (await query.execute()).map((row) => ({
      id: row.seq,
      time: row.time,
      label: row.label!,
      recipient: row.owner === SITE ? null : row.owner,
      source: row.source,
      from: row.from_address,
      isAuthenticated: row.proven_from !== null,
      subject: row.subject,
      digest: row.digest,
    }));
  }

  /** Resolves to how many there were to undo. */
  undo(ids: number[]): Promise<number> {
    return this.changeEach(ids, erase);
  }

  /** Makes recipients' own feedback count for the whole site. Resolves to how many were waiting. */
  approve(ids: number[]): Promise<number> {
    return this.changeEach(ids, async (db, revision, rows) => {
      const pending = rows.filter(({ owner }) => owner !== SITE);
      const approved = pending.map(({ seq, revision, ...row }) => ({ ...row, owner: SITE, label: row.label! }));
      await put(db, revision, approved);
      return erase(db, revision, pending);
    });
  }

  /** In the order in which they were made. */
  async *changesAfter(revision: number): AsyncGenerator<FeedbackChange[]> {
    let last = { revision, seq: Number.MAX_SAFE_INTEGER };
    for (;;) {
      const page = await this.db
        .selectFrom('feedback')
        .select(['seq', 'revision', 'digest', 'owner', 'label', 'from_address', 'proven_from', 'sketch'])
        .where(sql<boolean>`(revision, seq) > (${last.revision}, ${last.seq})`)
        .orderBy('revision')
        .orderBy('seq')
        .limit(PAGE_SIZE)
        .execute();
      yield page;
      if (page.length < PAGE_SIZE) return;
      last = page.at(-1)!;
    }
  }

  /** The revision at which site-wide feedback last changed. */
  async siteRevision(): Promise<number> {
    const query = this.db.selectFrom('feedback').select('revision').where('owner', '=', SITE);
    return (await query.orderBy('revision', 'desc').limit(1).executeTakeFirst())?.revision ?? 0;
  }

  countSiteChangesAfter(revision: number): Promise<number> {
    const query = this.db.selectFrom('feedback').where('owner', '=', SITE).where('revision', '>', revision);
    return query
      .select((e) => e.fn.countAll<number>().as('count'))
      .executeTakeFirstOrThrow()
      .then(({ count }) => count);
  }

  /** The digests of the latest site-wide feedback of which there is a copy, labels from folders last. */
  async latestWithCopies(label: Label, limit: number): Promise<string[]> {
    const rows = await this.reader
      .selectFrom('feedback')
      .innerJoin('feedback_copies', 'feedback_copies.digest', 'feedback.digest')
      .select('feedback.digest')
      .where('owner', '=', SITE)
      .where('label', '=', label)
      .orderBy((e) => e('source', '=', MAILBOXES))
      .orderBy('time', 'desc')
      .orderBy('seq')
      .limit(limit)
      .execute();
    return rows.map(({ digest }) => digest);
  }

  async copiesOf(digests: string[]): Promise<Buffer[]> {
    const query = this.reader.selectFrom('feedback_copies').selectAll().where('digest', 'in', digests);
    const copies = new Map((await query.execute()).map(({ digest, copy }) => [digest, copy]));
    return digests.flatMap((digest) => copies.get(digest) ?? []);
  }

  /** Writers take turns in any case. Waiting here, they leave the pool's connections to mail. */
  private write<T>(change: (db: Database, revision: number) => Promise<T>): Promise<T> {
    const turn = this.lastWrite.then(() => this.changes.write('learning', change));
    this.lastWrite = turn.catch(() => {});
    return turn;
  }

  private async changeEach(
    ids: number[],
    change: (db: Database, revision: number, rows: Row[]) => Promise<number>,
  ): Promise<number> {
    let count = 0;
    for (const batch of chunksOf(ids, BATCH_SIZE)) {
      count += await this.write(async (db, revision) => {
        const query = db.selectFrom('feedback').selectAll().where('seq', 'in', batch).where('label', 'is not', null);
        return change(db, revision, await query.orderBy('revision').execute());
      });
    }
    return count;
  }
}

function outcomeOf(item: NewFeedback, old: Omit<Row, 'seq'> | undefined): FeedbackOutcome {
  if (!old?.label) return 'new';
  if (old.label === item.label) return 'known';
  return item.source === MAILBOXES && old.source !== MAILBOXES ? 'overruled' : 'relabelled';
}

async function put(db: Database, revision: number, items: NewFeedback[]): Promise<FeedbackOutcome[]> {
  if (items.length === 0) return [];
  const digests = items.map(({ digest }) => digest);
  const stored = await db.selectFrom('feedback').selectAll().where('digest', 'in', digests).execute();
  const current = new Map(stored.map(({ seq, ...row }) => [keyOf(row), row]));
  const changed = new Map<string, Omit<Row, 'seq'>>();
  const copies = new Map<string, Buffer>();
  const outcomes = items.map(({ copy, ...item }) => {
    const key = keyOf(item);
    const old = changed.get(key) ?? current.get(key);
    const outcome = outcomeOf(item, old);
    // A report from history has no body, and a saved file may have no authentication: each completes the other.
    const facts = { proven_from: old?.proven_from ?? item.proven_from, sketch: old?.sketch ?? item.sketch };
    const isConfirmed = old?.source === MAILBOXES && item.source !== MAILBOXES;
    if (outcome === 'new' || outcome === 'relabelled' || isConfirmed) changed.set(key, { ...item, ...facts, revision });
    else if (facts.proven_from !== old!.proven_from || facts.sketch !== old!.sketch)
      changed.set(key, { ...old!, ...facts, revision });
    if (copy && changed.has(key)) copies.set(item.digest, Buffer.from(copy));
    return outcome;
  });
  if (changed.size > 0) {
    const columns = ['label', 'revision', 'time', 'source', 'from_address', 'proven_from', 'subject', 'sketch'];
    const update = Object.fromEntries(columns.map((column) => [column, sql.ref(`excluded.${column}`)]));
    const insertion = db.insertInto('feedback').values([...changed.values()]);
    await insertion.onConflict((conflict) => conflict.columns(['digest', 'owner']).doUpdateSet(update)).execute();
  }
  if (copies.size > 0) {
    const insertion = db.insertInto('feedback_copies').values([...copies].map(([digest, copy]) => ({ digest, copy })));
    await insertion.onConflict((conflict) => conflict.doNothing()).execute();
  }
  return outcomes;
}

/** Leaves nothing of the message but its digest. */
async function erase(db: Database, revision: number, rows: Row[]): Promise<number> {
  if (rows.length === 0) return 0;
  const ids = rows.map(({ seq }) => seq);
  const digests = rows.map(({ digest }) => digest);
  const blank = { label: null, source: '', from_address: '', proven_from: null, subject: '', sketch: null };
  await db
    .updateTable('feedback')
    .set({ ...blank, revision })
    .where('seq', 'in', ids)
    .execute();
  const inUse = db
    .selectFrom('feedback')
    .select('digest')
    .where('digest', 'in', digests)
    .where('label', 'is not', null);
  await db.deleteFrom('feedback_copies').where('digest', 'in', digests).where('digest', 'not in', inUse).execute();
  return rows.length;
}
