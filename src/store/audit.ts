// Who did what, on the page, through the API or on the command line.
import type { AuditAction } from './schema/review.ts';
import { contains, type Page, parseCursor, type Search } from './search/terms.ts';
import type { Store } from './store.ts';

export interface AuditEntry {
  time: number;
  actor: string;
  action: AuditAction;
  /** A message's id, a list's pattern, or a name. */
  target: string;
  detail: string;
}

const MAX_DETAIL_LENGTH = 1000;

export async function writeAudit({ db }: Store, entry: AuditEntry): Promise<void> {
  const detail = entry.detail.slice(0, MAX_DETAIL_LENGTH).replaceAll('\0', '\ufffd');
  await db
    .insertInto('audit')
    .values({ ...entry, detail })
    .execute();
}

/** Newest first. */
export async function searchAudit(
  { reader, engine }: Store,
  { text, since, until, after, limit, targets, actions }: Search & { targets?: string[]; actions?: AuditAction[] },
): Promise<Page<AuditEntry>> {
  let query = reader.selectFrom('audit').selectAll().orderBy('seq', 'desc');
  for (const word of text?.match(/[^\s\0]+/g) ?? []) {
    query = query.where(contains(engine, ['actor', 'action', 'target', 'detail'], word));
  }
  if (targets) query = query.where('target', 'in', targets);
  if (actions) query = query.where('action', 'in', actions);
  if (since !== undefined) query = query.where('time', '>=', since);
  if (until !== undefined) query = query.where('time', '<', until);
  if (after !== undefined) query = query.where('seq', '<', Number(parseCursor(after, 'whole', 'whole')[1]));
  const rows = await query.limit(limit + 1).execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(({ seq, ...entry }) => entry), next: last && `${last.time}_${last.seq}` };
}

export async function expireAudit({ db }: Store, before: number): Promise<void> {
  await db.deleteFrom('audit').where('time', '<', before).execute();
}
