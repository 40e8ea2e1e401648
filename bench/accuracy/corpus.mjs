// Reads a corpus folder and the mail in mail/, and takes out what gives a label away without being evidence.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describeHost } from '../../dist/mail/domains.js';
import { readMessages } from '../../dist/mail/mailboxes.js';
import { parseMessage } from '../../dist/mail/parse.js';

export const TRAINING_FOLDERS = ['spamassassin/train', 'enron/train', 'modern/train', 'inbox/dev'];
export const TEST_FOLDERS = ['spamassassin/test', 'enron/test', 'modern/test', 'modern/test-bodies'];

/** Redactions, merge tags, and the names of the sites that collected the mail. */
const GIVEAWAYS =
  /redacted|\[removed\]|monkey\.org|\benron\w*|\bect\b|paliourg\w*|demokritos|\b(?:john|jane) doe\b|baddomain|testdomain|\{+[\w .|-]{1,40}\}+|\*\|\w+\|\*|\[(?:external|spam)\]|\*+spam\*+|humboldt|stanford|lehigh/gi;
const LIST_FOOTER =
  /\n(?:_{40,}\n[^\n]*mailing list|-- ?\nYou received this message because you are subscribed to)[\s\S]{0,700}$/;

function familyOf(folder, source) {
  if (source.startsWith('list-')) return 'lists';
  return folder.startsWith('modern') ? 'modern' : folder.split('/')[0];
}

function refang(raw) {
  if (!raw.includes('hxxp')) return raw;
  const text = raw.toString('latin1');
  const unwrapped = /quoted-printable/i.test(text) ? text.replace(/=\r?\n(?!\r?\n|--)/g, '') : text;
  return Buffer.from(unwrapped.replaceAll('hxxp', 'http').replaceAll('[.]', '.'), 'latin1');
}

function scrubbed(message) {
  const scrub = (text) => text.replace(GIVEAWAYS, '');
  return {
    ...message,
    subject: scrub(message.subject),
    from: { ...message.from, name: scrub(message.from.name) },
    textParts: message.textParts.map((part) => ({
      ...part,
      source: '',
      text: scrub(part.text).replace(LIST_FOOTER, ''),
    })),
  };
}

/** The subject and the text that a reader sees, as a message of its own. */
export function wordsOnly(message) {
  const html = message.textParts.filter((part) => part.html);
  const text = (html.length > 0 ? html : message.textParts).map((part) => part.text).join('\n');
  return parseMessage(Buffer.from(`Subject: ${message.subject.replace(/\s+/g, ' ')}\n\n${text}`));
}

/** Mail of one origin is always held out together. */
function originOf(family, source, { from }) {
  if (family !== 'inbox' && family !== 'spamassassin') return source;
  const host = describeHost(from.address.split('@').at(-1));
  return host.kind === 'free-mail' ? from.address : host.domain;
}

/** Each entry has `message` as it arrives, and `cleaned` to train on. */
export async function readFolders(corpus, folders) {
  const entries = [];
  for (const folder of folders) {
    for (const label of ['ham', 'spam']) {
      for await (const { source: path, raw } of readMessages([join(corpus, folder, label)])) {
        const source = basename(path).replace(/--.*/, '');
        const family = familyOf(folder, source);
        const message = await parseMessage(refang(raw));
        // Only Enron's spam has HTML and real headers.
        const cleaned = scrubbed(family === 'enron' ? await wordsOnly(message) : message);
        const origin = originOf(family, source, message);
        entries.push({ path, raw, folder, source, family, origin, isSpam: label === 'spam', message, cleaned });
      }
    }
  }
  return entries;
}

export async function readWrittenMail() {
  const folder = new URL('mail/', import.meta.url);
  const entries = [];
  for (const file of readdirSync(folder).sort()) {
    for (const line of readFileSync(new URL(file, folder), 'utf8').split('\n')) {
      if (!line || line.startsWith('#')) continue;
      const message = await parseMessage(Buffer.from(`Subject: ${line.replace(' | ', '\n\n')}`));
      const isSpam = file.startsWith('spam');
      entries.push({ path: line, source: file, family: 'written', origin: line, isSpam, message, cleaned: message });
    }
  }
  return entries;
}
