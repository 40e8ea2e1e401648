import type { Kysely } from 'kysely';
import type { Engine } from './columns.ts';

export type LearningTables = Record<never, never>;

export async function createLearningTables(_db: Kysely<unknown>, _engine: Engine): Promise<void> {}
