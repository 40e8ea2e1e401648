import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { parseConfig } from '../../src/config/load.ts';
import { createLog } from '../../src/runtime/log.ts';
import { openStore } from '../../src/store/store.ts';
import { startPostgres } from './postgres.ts';
import { describeWith } from './programs.ts';
import { scratchFolder } from './scratch.ts';

export const silentLog = createLog('silent');

export const configOf = (settings) => parseConfig(JSON.stringify({ stateDir: scratchFolder(), ...settings }));

/** Closed when the test ends. */
export async function openTestStore(config) {
  const store = await openStore(config, silentLog);
  onTestFinished(() => store.close());
  return store;
}

/** Runs a suite on each engine. `newSettings` resolves to the `database` setting, if any, of an empty database. */
export function describeOnBothEngines(title, suite) {
  describe(`${title} on SQLite`, () => suite(async () => ({})));
  describeWith(['initdb'], `${title} on PostgreSQL`, () => {
    let postgres: Awaited<ReturnType<typeof startPostgres>>;
    beforeAll(async () => {
      postgres = await startPostgres();
    });
    afterAll(() => postgres?.stop());
    suite(async () => ({ database: { url: await postgres.newDatabase() } }));
  });
}
