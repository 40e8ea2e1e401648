// Figures for the overview and for tuning.
import { type RawBuilder, sql } from 'kysely';
import { ACTIONS, type Action } from '../config/thresholds.ts';
import type { RecipientDecision } from './history.ts';
import type { AuditAction } from './schema/review.ts';
import type { Store } from './store.ts';

/** Good mail that was stopped, and spam that was let in. */
export const MISTAKES = { ham: ['release', 'report-ham'], spam: ['report-spam'] } satisfies Record<
  string,
  AuditAction[]
>;

export interface Period extends Record<Action, number> {
  start: number;
  reportedHam: number;
  reportedSpam: number;
}

export interface PastScore {
  id: string;
  probability: number;
  door: string;
  recipients: RecipientDecision[];
}

/** The probabilities of labelled mail. */
export interface LabelledScores {
  ham: number[];
  spam: number[];
}

/** Moves into and out of Junk are mistakes too. They arrive through the scan API, and are not in the audit log. */
const SOURCE_OF_MOVES = 'scan API';
/** Small enough that reading a page never keeps a message waiting. */
const SCORES_PER_PAGE = 1000;

/** One query for each period, so that searches can pass between them. Every count is a range of one index. */
export async function countPeriods({ reader }: Store, edges: number[]): Promise<Period[]> {
  const periods: Period[] = [];
  for (const [index, start] of edges.slice(0, -1).entries()) {
    const during = sql`time >= ${start} and time < ${edges[index + 1]}`;
    const reported = (actions: AuditAction[]): RawBuilder<unknown> =>
      sql`(select count(distinct target) from audit where action in (${sql.join(actions)}) and ${during})`;
    const volumes = ACTIONS.map(
      (action) => sql`(select count(*) from decisions where action = ${action} and ${during}) as ${sql.id(action)}`,
    );
    const { rows } = await sql<Omit<Period, 'start'>>`select ${sql.join(volumes)},
      ${reported(MISTAKES.ham)} as "reportedHam", ${reported(MISTAKES.spam)} as "reportedSpam"`.execute(reader);
    periods.push({ start, ...rows[0]! });
  }
  const moves = reader.selectFrom('feedback').select(['time', 'label']).where('source', '=', SOURCE_OF_MOVES);
  for (const { time, label } of await moves.where('time', '>=', edges[0]!).execute()) {
    periods.findLast(({ start }) => start <= time)![label === 'spam' ? 'reportedSpam' : 'reportedHam']++;
  }
  return periods;
}

/** Newest first. An attempt that ended in a 4xx is left out, since its retry has a decision too. */
export async function* pastScores({ reader }: Store, since: number, limit: number): AsyncGenerator<PastScore[]> {
  const first = reader
    .selectFrom('decisions')
    .select(['seq', 'time', 'id', 'probability', 'door', 'recipients'])
    .where('time', '>=', since)
    .where('failure', 'is', null)
    .orderBy('time', 'desc')
    .orderBy('seq', 'desc');
  for (let query = first, left = limit; left > 0; left -= SCORES_PER_PAGE) {
    const rows = await query.limit(Math.min(left, SCORES_PER_PAGE)).execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ id, probability, door, recipients }) => ({
      id,
      probability,
      door,
      recipients: JSON.parse(recipients),
    }));
    query = first.where(sql<boolean>`(time, seq) < (${last.time}, ${last.seq})`);
  }
}

export async function saveLabelledScores({ db }: Store, scores: LabelledScores): Promise<void> {
  const value = JSON.stringify({ version: 1, time: Date.now(), ...scores });
  await db
    .insertInto('review_settings')
    .values({ name: 'labelled-scores', value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}

export async function savedLabelledScores({ reader }: Store): Promise<(LabelledScores & { time: number }) | undefined> {
  const query = reader.selectFrom('review_settings').select('value').where('name', '=', 'labelled-scores');
  const row = await query.executeTakeFirst();
  return row && JSON.parse(row.value);
}
