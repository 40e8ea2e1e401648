// The shape of the body, and what is attached to it.
import type { Facts } from './facts.ts';
import { quote, type Signal, signal } from './signal.ts';

function aboutAttachment(id: string, prior: number, pattern: RegExp, what: string): Signal {
  return signal(id, prior, ({ message }) => {
    const found = message.attachments.find(({ name, type }) => pattern.test(name.trim().slice(-100) || type));
    return found && `The attachment ${quote(found.name || found.type)} ${what}.`;
  });
}

const PHONE_NUMBER = /(?:\+\s?1|\b1?)[\s.(-]{0,3}\d{3}[\s.)-]{1,3}\d{3}[\s.-]{1,3}\d{4}\b/;
const CHARGE = /\b(?:auto.?(?:renew|debit|pa[iy])|charged|debited|refund|invoice|transaction|order id|subscription)/;

/** A bill that can be disputed only by telephone, from somebody who is no business. */
function isCallBackLure({ sender, excerpt, message }: Facts): boolean {
  if (!sender || sender.isNamedInFrom || sender.isNamedInText || message.header('in-reply-to') !== undefined)
    return false;
  return excerpt.length < 2500 && CHARGE.test(excerpt) && PHONE_NUMBER.test(excerpt);
}

export const LAYOUT_SIGNALS: Signal[] = [
  signal(
    'image-only',
    1.5,
    ({ images, links, bodyWords }) =>
      images.length > 0 &&
      images.length < 6 &&
      links.length > 0 &&
      bodyWords.count < 12 &&
      'It is a linked picture with next to no text.',
  ),
  signal(
    'link-only',
    0.8,
    ({ links, images, bodyWords }) =>
      links.length > 0 && images.length === 0 && bodyWords.count < 3 && 'It is a link with next to no text.',
  ),
  signal('many-images', -0.6, ({ images }) => {
    const count = images.length < 8 ? 0 : new Set(images.map((image) => image.url)).size;
    return count >= 8 && `It is laid out with ${count} different pictures, as a real catalogue is.`;
  }),
  signal('password-form', 3, ({ html }) => html?.asksForPassword && 'It holds a form that asks for a password.'),
  signal(
    'call-back-lure',
    1,
    (facts) =>
      isCallBackLure(facts) && 'It speaks of a charge and gives a number to call, but its sender names no business.',
  ),
  aboutAttachment(
    'executable-attachment',
    3.5,
    /\.(?:exe|scr|com|pif|bat|cmd|jse?|vb[se]|wsf|hta|jar|lnk|msi|cpl|iso|img|vhd|one|reg|chm|xll)$|x-msdownload/i,
    'can run as a program',
  ),
  aboutAttachment(
    'disguised-attachment',
    2.5,
    /[._](?:pdf|docx?|xlsx?|jpe?g|png)[\s_]*\.(?:exe|scr|js|s?html?|zip|rar|gz|7z|z|ace|iso|img)$|\u202e/i,
    'pretends to be another kind of file',
  ),
  aboutAttachment(
    'web-page-attachment',
    1.8,
    /^(?!attachment\.html?$|att\d+\.html?$).*\.(?:[sx]?html?|svg)$/i,
    'is a web page, which can imitate a sign-in form',
  ),
  aboutAttachment('macro-attachment', 1.5, /\.(?:docm|xlsm|xlsb|xlam|pptm|dotm)$/i, 'can hold macros'),
  aboutAttachment(
    'archive-attachment',
    1,
    /\.(?:rar|7z|ace|arj|cab|lzh|r\d\d|z)$/i,
    'is a kind of archive that is often used to slip programs past scanners',
  ),
];
