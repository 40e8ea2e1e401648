import type { Kysely } from 'kysely';
import type { Engine } from './columns.ts';

export type ReviewTables = Record<never, never>;

export async function createReviewTables(_db: Kysely<unknown>, _engine: Engine): Promise<void> {}
