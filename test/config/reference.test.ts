// The table in docs/configuration.md is made from the schema. `UPDATE=1 npm test -- reference` rewrites it.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { configSchema } from '../../src/config/schema.ts';
import { layersOf, metaOf, settingsOf } from '../../src/config/schema-walk.ts';

const PAGE = new URL('../../docs/configuration.md', import.meta.url);
const HEADING = '| Key | Default | Meaning |\n|---|---|---|\n';

function rowOf([path, schema]) {
  const { description, shownDefault } = metaOf(schema);
  const value = layersOf(schema).find((layer) => layer instanceof z.ZodPrefault)?.def.defaultValue;
  const written = value === undefined ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
  expect(description, path.join('.')).toBeTruthy();
  return `| \`${path.join('.')}\` | ${shownDefault ?? written} | ${description} |\n`;
}

it('documents every key', () => {
  const page = readFileSync(PAGE, 'utf8');
  const current = page.slice(0, page.indexOf(HEADING)) + HEADING + settingsOf(configSchema).map(rowOf).join('');
  if (process.env.UPDATE) writeFileSync(PAGE, current);
  else expect(page).toBe(current);
});
