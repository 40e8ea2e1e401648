import type { Authentication } from '../mail/authentication.ts';
import type { Reason } from '../mail/reason.ts';
import type { SenderIdentity } from './identity.ts';

/** What authentication adds to the log-odds of the content. */
export function weighSender(
  identity: SenderIdentity,
  authentication: Authentication | undefined,
  knownDomains: { has(domain: string): boolean } | undefined,
): Reason[] {
  const domain = authentication?.authenticatedDomain;
  if (domain && knownDomains?.has(domain))
    return [{ id: 'known-sender', text: `${domain} is a known domain.`, weight: -3 }];
  if (authentication?.dmarc?.result === 'fail')
    return [{ id: 'dmarc-fail', text: `DMARC fails for ${identity.domain}.`, weight: 2 }];
  return [];
}
