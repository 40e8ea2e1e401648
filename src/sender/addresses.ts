// Addresses that trust may rest on. Unlike a mail client, this reads nothing into a header that is ambiguous.

import type { Authentication } from '../mail/authentication.ts';
import { fieldValue, type HeaderField, splitHeaders } from '../mail/headers.ts';
import { domainOfAddress } from './domain-names.ts';
import { QUOTED_STRING, splitClauses } from './header-syntax.ts';

const MAX_FROM_BYTES = 2048;

/** Lower case with an ASCII domain, or undefined if the text is not one plain address. */
export function plainAddressOf(text: string): string | undefined {
  const localPart = /^([^\s@<>"\p{Cc}]{1,128})@[^@]+$/u.exec(text)?.[1];
  const domain = domainOfAddress(text);
  return localPart && domain ? `${localPart.toLowerCase()}@${domain}` : undefined;
}

/** One entry for each mailbox of an address header; undefined stands for one that cannot be read. */
export function addressesIn(value: string): (string | undefined)[] {
  return splitClauses(value, ',;')
    .map(({ text }) => text.replace(QUOTED_STRING, '""').trim())
    .filter((mailbox) => mailbox.includes('@'))
    .map((mailbox) => plainAddressOf(/^[^<>]*<([^<>]*)>$/.exec(mailbox)?.[1]?.trim() ?? mailbox));
}

/** The address in From, if there is exactly one: with several, a reader may be shown another than we checked. */
export function soleFromAddress(raw: Buffer, fields: HeaderField[] = splitHeaders(raw).fields): string | undefined {
  const [field, ...others] = fields.filter(({ name }) => name === 'from');
  if (!field || others.length > 0 || field.end - field.start > MAX_FROM_BYTES) return undefined;
  const addresses = addressesIn(fieldValue(raw, field));
  return addresses.length === 1 ? addresses[0] : undefined;
}

/** The From address, when its domain vouches for the message. Allow lists and reputation go by this alone. */
export function authenticatedSender(raw: Buffer, authentication: Authentication | undefined): string | undefined {
  return authentication?.authenticatedDomain ? soleFromAddress(raw) : undefined;
}
