// Everyday legitimate mail, written and labelled by a language model. It is for tests only: never train or tune on it.
//
// Each LANGUAGE.txt begins with its charsets and footer. A message begins with `# KIND LAYOUT NAME <ADDRESS>`, then
// has its subject and one paragraph a line. `a :: b` is a table row, `[label](/path)` a link (a button when it stands
// alone), `</path>` a bare address, and each `*` in a path a random-looking token.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import libmime from 'libmime';
import libqp from 'libqp';
import { asSimpleHtml, asTableHtml, asText } from './layouts.ts';

const RECIPIENT = 'user@example.test';
const PERSONAL_MAILERS = ['Thunderbird', 'Apple Mail (2.3774)', 'Microsoft Outlook 16.0', 'Roundcube Webmail'];

export function everydayMail(): { name: string; language: string; kind: string; raw: Buffer }[] {
  const files = readdirSync(new URL('.', import.meta.url)).filter((file) => file.endsWith('.txt'));
  return files.sort().flatMap((file) => {
    const language = file.slice(0, -'.txt'.length);
    const [head, ...entries] = readFileSync(new URL(file, import.meta.url), 'utf8').split('\n\n# ');
    const [charsets, footer] = head.split('\n').map((line) => line.replace(/^\w+: /, ''));
    return entries.map((entry, index) => {
      const name = `${language}-${index + 1}`;
      const draft = readDraft(name, entry, { language, charsets: charsets.split(' '), footer: footer.split(' | ') });
      return { name, language, kind: draft.kind, raw: compose(draft) };
    });
  });
}

function readDraft(name, entry, { language, charsets, footer }) {
  const [title, subject, ...lines] = entry.trim().split('\n');
  const [, kind, layout, sender, address] = /^(\w+) (\w+) (.+) <(.+)>$/.exec(title);
  const hash = (purpose) => createHash('sha256').update(`${name} ${purpose}`).digest();
  /** The same choice on every run. */
  const pick = (purpose, choices) => choices[hash(purpose)[0] % choices.length];
  const token = (purpose) =>
    hash(purpose)
      .toString(pick('alphabet', ['hex', 'base64url']))
      .slice(0, 24);
  const domain = address.split('@')[1];
  const site = `https://${pick('host', ['', 'www.', 'app.'])}${domain.replace(/^(mail|e|info|correo)\./, '')}`;
  const url = (path) => site + path.replace(/\*/g, (_star, offset) => token(offset));
  const date = new Date(Date.UTC(2026, 10, 2) + hash('date').readUInt16BE() * 30_000);
  const charset = pick('charset', charsets);
  return { kind, layout, sender, address, domain, subject, lines, language, footer, charset, date, pick, token, url };
}

function compose(draft) {
  const { kind, layout, sender, address, domain, subject, date, pick, token } = draft;
  const sent = date.toUTCString().replace('GMT', '+0000');
  const name = /^[ -~]*$/.test(sender) ? `"${sender}"` : libmime.encodeWord(sender, 'B', 52);
  const isAutomatic = layout === 'table' || ['receipt', 'code', 'reset'].includes(kind);
  const bounces = isAutomatic ? pick('bounces', [address, `bounce-${token('b')}@${domain}`]) : address;
  const isReply = draft.lines.at(-1).startsWith('> ');
  const headers = [
    `Return-Path: <${kind === 'bounce' ? '' : bounces}>`,
    `Received: from out.${domain} (out.${domain} [198.51.100.${date.getUTCMinutes() + 1}])`,
    `\tby mx.example.test (Postfix) with ESMTPS id ${token('queue').slice(0, 10)}; ${sent}`,
    `Date: ${sent}`,
    `From: ${name} <${address}>`,
    `To: ${RECIPIENT}`,
    libmime.foldLines(`Subject: ${libmime.encodeWords(subject, pick('words', ['B', 'Q']), 52)}`),
    `Message-ID: <${token('id')}@${domain}>`,
    isReply && `In-Reply-To: <${token('parent')}@example.test>`,
    isReply && `References: <${token('parent')}@example.test>`,
    kind === 'bounce' && 'Auto-Submitted: auto-replied',
    kind === 'note' && `${pick('agent', ['User-Agent', 'X-Mailer'])}: ${pick('mailer', PERSONAL_MAILERS)}`,
    isAutomatic && pick('extra', ['', 'Auto-Submitted: auto-generated', `Reply-To: help@${domain}`]),
    'MIME-Version: 1.0',
  ];
  return Buffer.from(`${headers.filter(Boolean).join('\r\n')}\r\n${BODIES[layout](draft)}`, 'latin1');
}

const BODIES = {
  text: (draft) => part(draft, 'text/plain', asText(draft)),
  html: (draft) => withHtml(draft, asSimpleHtml(draft)),
  table: (draft) => withHtml(draft, asTableHtml(draft)),
  calendar: (draft) =>
    multipart(draft, 'alternative', [
      BODIES.text(draft),
      part(draft, 'text/html', asSimpleHtml(draft)),
      part({ ...draft, charset: 'utf-8' }, 'text/calendar; method=REQUEST', calendarOf(draft)),
    ]),
  report: (draft) => multipart(draft, 'report; report-type=delivery-status', [BODIES.text(draft), ...reportOf(draft)]),
};

function withHtml(draft, html) {
  const htmlPart = part(draft, 'text/html', html);
  const hasText = draft.pick('alternative', [true, true, false]);
  return hasText ? multipart(draft, 'alternative', [BODIES.text(draft), htmlPart]) : htmlPart;
}

function multipart({ pick, token }, subtype, parts) {
  const boundary = pick('boundary', ['----=_Part_', '000000000000', 'b1_', '--_']) + token('boundary');
  const body = parts.map((content) => `--${boundary}\r\n${content}\r\n`).join('');
  return `Content-Type: multipart/${subtype};\r\n boundary="${boundary}"\r\n\r\n${body}--${boundary}--\r\n`;
}

/** One MIME part, as a string of bytes. */
function part({ charset, pick }, type, text) {
  const bytes = encode(`${text}\n`.replaceAll('\n', '\r\n'), charset);
  const plain = bytes.some((byte) => byte > 127) ? '8bit' : '7bit';
  const encoding = charset === 'iso-2022-jp' ? plain : pick('encoding', ['quoted-printable', 'base64', plain]);
  let body = bytes.toString('latin1');
  if (encoding === 'base64') body = bytes.toString('base64').replace(/.{1,76}/g, '$&\r\n');
  if (encoding === 'quoted-printable') body = libqp.wrap(libqp.encode(bytes));
  return `Content-Type: ${type}; charset=${charset}\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n${body}`;
}

/** iconv-lite lacks ISO-2022-JP, which is EUC-JP without the high bits, between escape sequences. */
function encode(text, charset) {
  if (charset !== 'iso-2022-jp') return iconv.encode(text, charset);
  const shifted = (run) => `\x1b$B${Buffer.from(run, 'latin1').toString('ascii')}\x1b(B`;
  const euc = iconv.encode(text, 'euc-jp').toString('latin1');
  return Buffer.from(euc.replace(/[\x80-\xff]+/g, shifted), 'latin1');
}

function calendarOf({ subject, address, domain, date, token }) {
  const hoursLater = (hours) => new Date(+date + hours * 3_600_000).toISOString().replace(/-|:.*/g, '');
  return `BEGIN:VCALENDAR
PRODID:-//${domain}//Calendar//EN
VERSION:2.0
METHOD:REQUEST
BEGIN:VEVENT
UID:${token('event')}@${domain}
DTSTAMP:${hoursLater(0)}0000Z
DTSTART:${hoursLater(72)}0000Z
DTEND:${hoursLater(73)}0000Z
ORGANIZER:mailto:${address}
ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE:mailto:${RECIPIENT}
SUMMARY:${subject}
END:VEVENT
END:VCALENDAR`;
}

function reportOf({ domain, lines, token }) {
  const reply = lines.at(-1);
  const status = `Content-Type: message/delivery-status

Reporting-MTA: dns; ${domain}

Final-Recipient: rfc822; office@${domain}
Action: ${reply.startsWith('4') ? 'delayed' : 'failed'}
Status: ${reply.split(' ')[1]}
Diagnostic-Code: smtp; ${reply}
`;
  const returned = `Content-Type: text/rfc822-headers

From: ${RECIPIENT}
To: office@${domain}
Message-ID: <${token('returned')}@example.test>
`;
  return [status, returned].map((text) => text.replaceAll('\n', '\r\n'));
}
