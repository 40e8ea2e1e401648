import { expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { createSite } from '../support/postern.ts';
import { openTestStore } from '../support/store.ts';
import { addDecision } from './records.ts';

async function newSite() {
  const site = await createSite();
  return { site, store: await openTestStore(loadConfig(site.configFile)) };
}

it('history cuts a table short and says so, but never JSON', async () => {
  const { site, store } = await newSite();
  await Promise.all(Array.from({ length: 520 }, () => addDecision(store, { action: 'deliver' })));
  const table = await site.run('history');
  expect(table.stdout.trim().split('\n')).toHaveLength(51);
  expect(table.stderr).toContain('Only the first 50 are shown');
  expect(new Set((await site.json('history', 'sender@example.org')).map(({ id }) => id)).size).toBe(520);
});

it('history shows one decision in full, and learns from a report', async () => {
  const { site, store } = await newSite();
  const id = await addDecision(store, { action: 'deliver', queueId: 'ABC123', subject: 'Missed \x1b[31mone' });
  expect((await site.run('history', '--report', 'spam', id)).code).toBe(0);
  const { stdout } = await site.run('history', id.toLowerCase());
  expect(stdout).toMatch(/Queue id +ABC123\nReviewed .* report-spam by .*command line/);
  expect(stdout).not.toContain('\x1b');
  expect(await site.json('feedback', 'list')).toMatchObject([{ label: 'spam', recipient: null }]);
});

it('feedback takes an empty --recipient for a mistake, not for the whole site', async () => {
  const { site, store } = await newSite();
  await site.run('history', '--report', 'spam', await addDecision(store, { action: 'deliver' }));
  expect((await site.run('feedback', 'undo', '--recipient', '')).stderr).toContain("must be a recipient's address");
  expect(await site.json('feedback', 'list')).toHaveLength(1);
});

it('quarantine and lists do what the page does, and the audit log has all of it', async () => {
  const { site, store } = await newSite();
  const ids = [];
  for (const subject of ['Good one', 'Bad one', 'One good']) ids.push(await addDecision(store, { subject }));
  expect(await site.json('quarantine', 'list', 'good one')).toMatchObject([{ id: ids[0] }]);
  await site.run('quarantine', 'release', '--allow', ids[0]);
  await site.run('quarantine', 'confirm', ids[1]);
  expect(await site.run('quarantine', 'delete', ids[1], ids[2])).toMatchObject({
    code: 1,
    stdout: `Deleted ${ids[2]}.\n`,
  });
  await site.run('lists', 'block', '@Example.NET', '--recipient', 'Ann@example.test');
  expect(await site.json('lists')).toMatchObject([
    { owner: '', list: 'allow', pattern: 'sender@example.org' },
    { owner: 'ann@example.test', list: 'block', pattern: 'example.net' },
  ]);
  expect(site.maildir()).toHaveLength(1);
  expect((await site.json('audit')).map(({ action }) => action)).toEqual([
    'block',
    'delete',
    'confirm-spam',
    'allow',
    'release',
  ]);
});
