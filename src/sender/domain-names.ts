import { domainToASCII } from 'node:url';
import { getDomain } from 'tldts';

const MAX_DOMAIN_LENGTH = 253;

/** Lower case ASCII without a final dot, or '' if the text is no domain name. */
export function normalizeDomain(text: string): string {
  if (text.length > MAX_DOMAIN_LENGTH || /[\s/\\?#%]/.test(text)) return '';
  const name = (/^[\x21-\x7e]*$/.test(text) ? text.toLowerCase() : domainToASCII(text)).replace(/\.$/, '');
  return /^[\w-]+(?:\.[\w-]+)*$/.test(name) ? name : '';
}

/** The normalised domain of an address; a bare domain is taken as it is. */
export function domainOfAddress(address: string): string {
  return normalizeDomain(address.slice(address.lastIndexOf('@') + 1));
}

/** The registered domain. Each customer of a hosting service such as github.io counts as its own. */
export function organizationOf(domain: string): string {
  return getDomain(domain, { allowPrivateDomains: true, extractHostname: false }) ?? domain;
}
