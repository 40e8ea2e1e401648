// The weights fitted to a site's feedback. They can always be fitted again, so losing them loses nothing.
import { createHash } from 'node:crypto';
import type { Changes } from './changes.ts';
import type { Database } from './format.ts';

const BASE_MODELS_KEPT = 3;

export class SiteWeights {
  private readonly db: Database;
  private readonly changes: Changes;

  constructor({ db, changes }: { db: Database; changes: Changes }) {
    this.db = db;
    this.changes = changes;
  }

  /** The revision of the feedback that the weights for this base model reflect, if any were fitted. */
  async fittedRevision(base: string): Promise<number | undefined> {
    const query = this.db.selectFrom('site_weights').select('feedback_revision').where('base', '=', base);
    return (await query.executeTakeFirst())?.feedback_revision;
  }

  /** Resolves to undefined when there are none, or they still have the version that the caller holds. */
  loadOtherThan(base: string, version: string): Promise<{ version: string; weights: Buffer | null } | undefined> {
    const query = this.db.selectFrom('site_weights').select(['version', 'weights']).where('base', '=', base);
    return query.where('version', '!=', version).executeTakeFirst();
  }

  /** Null says that the feedback gives no weights. Of two processes that fit at once, the one that saw more wins. */
  async save(base: string, feedbackRevision: number, weights: Buffer | null): Promise<void> {
    const version = weights ? createHash('sha256').update(weights).digest('hex').slice(0, 16) : '';
    const row = { feedback_revision: feedbackRevision, time: Date.now(), version, weights };
    await this.changes.write('learning', async (db) => {
      const older = db.deleteFrom('site_weights').where('base', '=', base);
      await older.where('feedback_revision', '<', feedbackRevision).execute();
      const insertion = db.insertInto('site_weights').values({ base, ...row });
      await insertion.onConflict((conflict) => conflict.doNothing()).execute();
      const kept = db.selectFrom('site_weights').select('base').orderBy('time', 'desc').limit(BASE_MODELS_KEPT);
      await db.deleteFrom('site_weights').where('base', 'not in', kept).execute();
    });
  }
}
