import { simpleParser } from 'mailparser';
import { expect, it } from 'vitest';
import { everydayMail } from './mail.ts';

it('builds distinct everyday messages that a mail client can read', async () => {
  const mail = everydayMail();
  const texts = new Set();
  for (const { name, raw } of mail) {
    const { subject, from, text, html } = await simpleParser(raw);
    expect(from.value[0].address, name).toMatch(/\.example$/);
    expect(`${subject} ${text} ${html}`, name).not.toMatch(/\uFFFD|\?\?|undefined| :: /);
    expect(raw.toString('latin1'), name).not.toMatch(/[^\r]\n|^[^\r\n]{999}/m);
    texts.add(text || html);
  }
  expect(texts.size).toBe(mail.length);
  expect(mail.length).toBeGreaterThanOrEqual(220);
});
