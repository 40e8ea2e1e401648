import { domainOf, normaliseAddress } from '../mail/address.ts';
import { describeHost } from '../mail/domains.ts';
import type { ParsedMessage } from '../mail/parse.ts';

const MAX_LENGTH = 320;

/** Who a message says it is from. Small JSON, cached with the content score. */
export interface SenderIdentity {
  /** The From address in lower case, or ''. */
  from: string;
  name: string;
  /** Of `from`, in punycode. */
  domain: string;
  /** Reply-To is at another organisation, as when a service sends what one of its users wrote. */
  repliesElsewhere: boolean;
  /** It came through a discussion list, which often breaks its author's authentication. */
  isDiscussion: boolean;
}

const domainIn = (address: string): string => domainOf(normaliseAddress(address.slice(-MAX_LENGTH)));

export function identityOf({ from, replyTo, header }: ParsedMessage): SenderIdentity {
  const domain = domainIn(from.address);
  const replyDomain = domainIn(replyTo.address) || domain;
  return {
    from: from.address.slice(-MAX_LENGTH),
    name: from.name.slice(0, MAX_LENGTH),
    domain,
    repliesElsewhere: replyDomain !== domain && describeHost(replyDomain).label !== describeHost(domain).label,
    isDiscussion: header('list-post') !== undefined,
  };
}
