import { type RawBuilder, sql } from 'kysely';
import type { Action } from '../../config/thresholds.ts';
import { type Decision, decisionOfRow } from '../history.ts';
import { postgresMatch, sqliteQueryOf } from '../schema/words.ts';
import type { Store } from '../store.ts';
import { idIn, type Page, parseCursor, parseTerms, type Search, scanFor } from './terms.ts';

export interface DecisionSearch extends Search {
  action?: Action;
}

/** A decision is written when its message ends, so rows are out of time order by no more than this many. */
const MAX_DISORDER = 50_000;
const MAX_SCANNED = 50_000;

/** The first or last row that can lie on the wanted side of a time. */
function seqBound(side: 'since' | 'until', time: number): RawBuilder<number> {
  const [edge, test, direction] = (side === 'since' ? ['min', '>=', 'asc'] : ['max', '<', 'desc']).map(sql.raw);
  return sql`(select ${edge}(seq) from
    (select seq from decisions where time ${test} ${time} order by time ${direction} limit ${MAX_DISORDER}))`;
}

/** Newest first. Where no word narrows the search, a page covers only `maxScanned` rows, and so may be short or empty. */
export async function searchDecisions(
  store: Store,
  search: DecisionSearch,
  maxScanned: number = MAX_SCANNED,
): Promise<Page<Decision>> {
  const { reader, engine } = store;
  const { text = '', action, since, until, after, limit } = search;
  const all = reader.selectFrom('decisions').selectAll('decisions');
  const id = idIn(text);
  const byId = id && (await all.where('id', '=', id).executeTakeFirst());
  if (byId) return { items: [decisionOfRow(byId)] };

  const terms = parseTerms(text, ['from', 'to', 'subject', 'other']);
  const phrases = terms.flatMap(({ phrase }) => phrase ?? []);
  const [lastTime, lastSeq] = after === undefined ? [] : parseCursor(after, 'whole', 'whole').map(Number);
  let query = all;
  let edge: { time: number; seq: number } | undefined;
  const sinceStart = (rows: typeof all): typeof all => (since === undefined ? rows : rows.where('time', '>=', since));
  const untilEnd = (rows: typeof all): typeof all => (until === undefined ? rows : rows.where('time', '<', until));

  if (engine === 'sqlite' && phrases.length > 0) {
    // Only in the order of its rows can FTS5 stop after one page.
    const row = sql<number>`words.rowid`;
    query = sinceStart(untilEnd(query))
      .innerJoin(sql`decisions_words(${sqliteQueryOf(phrases, action)})`.as('words'), (join) =>
        join.on(sql<boolean>`seq = +${row}`),
      )
      .orderBy(row, 'desc') as typeof query;
    if (since !== undefined) query = query.where(row, '>=', seqBound('since', since));
    // FTS5 uses one upper bound, and only an integer.
    if (lastSeq !== undefined) query = query.where(row, '<', sql<number>`cast(${lastSeq} as integer)`);
    else if (until !== undefined) query = query.where(row, '<=', seqBound('until', until));
  } else {
    if (phrases.length > 0) query = query.where(postgresMatch('decisions', phrases));
    if (action) query = query.where('action', '=', action);
    // Each end gets one bound: of two, SQLite may walk the index from the looser.
    if (lastSeq !== undefined) query = query.where(sql<boolean>`(time, seq) < (${lastTime}, ${lastSeq})`);
    else query = untilEnd(query);
    query = query.orderBy('time', 'desc').orderBy('seq', 'desc');
    if (terms.length > 0 && phrases.length === 0) {
      const places = sinceStart(query).clearSelect().select(['time', 'seq']);
      edge = await places
        .limit(1)
        .offset(maxScanned - 1)
        .executeTakeFirst();
    }
    query = edge ? query.where(sql<boolean>`(time, seq) >= (${edge.time}, ${edge.seq})`) : sinceStart(query);
  }
  for (const { text, fields, phrase } of terms) {
    // The JSON around the recipients is full of signs.
    const scanned = fields.length > 1 ? fields.filter((field) => field !== 'to') : fields;
    if (!phrase) query = query.where(scanFor(engine, text, scanned));
  }
  const rows = await query.limit(limit + 1).execute();
  const last = rows.length > limit ? rows[limit - 1] : edge;
  return { items: rows.slice(0, limit).map(decisionOfRow), next: last && `${last.time}_${last.seq}` };
}
