// The hashed features of everything but the wording.
import { hashText } from '../mail/hash.ts';
import type { Facts } from './signals/facts.ts';

export type Note = (hash: number) => void;

const MAX_SHAPED_LINKS = 12;

function noter(note: Note): (kind: string, value: string | number) => void {
  return (kind, value) => note(hashText(String(value), 0, undefined, hashText(kind)));
}

const magnitude = (count: number): number => 32 - Math.clz32(count);

/** "Part_12_ab" becomes "w_9_w": what a program makes keeps its shape from one message to the next. */
function shapeOf(text: string): string {
  return text.replace(/[a-z\d]+/gi, (run) =>
    /^\d+$/.test(run) ? '9' : run.length > 15 ? 'x' : /\d/.test(run) ? 'm' : 'w',
  );
}

export function noteMarkup({ message, html, images, links }: Facts, note: Note): void {
  if (!html) return;
  for (const part of message.textParts) part.html?.markup.forEach(note);
  const trait = noter(note);
  trait('images', magnitude(images.length));
  trait('links', magnitude(links.length));
}

export function noteLinks({ links, linkHosts, imageHosts }: Facts, note: Note): void {
  const trait = noter(note);
  for (const [role, hosts] of [
    ['link', linkHosts],
    ['image', imageHosts],
  ] as const) {
    for (const { kind, domain, subdomain } of hosts) {
      if (kind === 'example') continue;
      trait('domain', domain);
      trait(role, kind);
      trait(`${role} subdomain`, subdomain.split('.')[0]!.replace(/\d+/g, '9'));
    }
  }
  const step = Math.ceil(links.length / MAX_SHAPED_LINKS);
  for (let i = 0; i < links.length; i += step) {
    const [, scheme, path, query] = /^(\w*):?\/*[^/?#]*([^?#]*)(.*)/.exec(links[i]!.url.slice(0, 200))!;
    trait('scheme', scheme!);
    trait('path', shapeOf(path!.slice(0, 60)).slice(0, 8));
    trait('folder', path!.split('/', 2)[1] ?? '');
    for (const key of query!.match(/[?&]\w+=/g) ?? []) trait('key', key.slice(1));
  }
}

export function noteHeaders({ message, sender, nameWords, isBulk }: Facts, note: Note): void {
  if (message.header('from') === undefined) return;
  const trait = noter(note);
  trait('structure', message.mimeTypes.slice(0, 4).join());
  trait('boundary', shapeOf(/boundary="?([^";]*)/i.exec(message.header('content-type') ?? '')?.[1] ?? ''));
  for (const { type, encoding } of message.textParts.slice(0, 3)) trait(type, encoding);
  for (const { name, type } of message.attachments.slice(0, 10))
    trait('attachment', /\.\w{1,5}$/.exec(name)?.[0] ?? type);
  const mailer = message.header('x-mailer') ?? message.header('user-agent') ?? '';
  for (const word of mailer.slice(0, 80).match(/[a-z]{3,}/gi) ?? []) trait('mailer', word);
  if (isBulk) trait('one click', String(message.header('list-unsubscribe-post') !== undefined));
  for (const header of ['x-priority', 'auto-submitted']) if (message.header(header) !== undefined) trait('has', header);
  for (const word of nameWords) trait('name', word);
  trait('name length', nameWords.length);
  trait('quoting', message.header('from')!.replace(/[^<>"@()]+/g, 'w'));
  trait('version', mailer);
  trait('address', message.from.address);
  if (!sender) return;
  const { local, host } = sender;
  trait('reply', message.replyTo.address ? String(message.replyTo.address === message.from.address) : '');
  trait('mailbox shape', shapeOf(local));
  for (const word of local.match(/[a-z]{2,}/g) ?? []) trait('mailbox', word);
  if (host.kind === 'example') return;
  trait('domain', host.domain);
  trait('subdomain', host.subdomain);
  trait('domain length', host.label.length >> 2);
}
