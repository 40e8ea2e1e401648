import type { ColumnDataType, ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from 'kysely';

export type Engine = 'sqlite' | 'postgres';

/** One step of a migration. It runs inside a transaction. */
export type SchemaStep = (db: Kysely<unknown>, engine: Engine) => Promise<void>;

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export function bytesType(engine: Engine): ColumnDataType {
  return engine === 'sqlite' ? 'blob' : 'bytea';
}

/** A table whose `seq` column numbers its rows in the order of insertion. */
export function sequencedTable(db: Kysely<unknown>, engine: Engine, name: string): CreateTableBuilder<string, 'seq'> {
  const type = engine === 'sqlite' ? 'integer' : 'bigserial';
  return db.schema.createTable(name).addColumn('seq', type, (column) => column.primaryKey());
}
