import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const SOURCE = fileURLToPath(new URL('../../src', import.meta.url));
const LAYERS = [
  ['cli'],
  ['smtp', 'milter', 'scan-api', 'web'],
  ['filter'],
  ['model', 'sender'],
  ['store', 'cache', 'delivery'],
  ['mail', 'config', 'runtime'],
];

const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(file.split('/')[0]));

it('imports only from the same layer or a lower one', () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...readFileSync(join(SOURCE, file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)].map(([, target]) => ({
      file,
      target: join(dirname(file), target),
    })),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(imports.filter(({ file, target }) => layerOf(target) < layerOf(file))).toEqual([]);
});
