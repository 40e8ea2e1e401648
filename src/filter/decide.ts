// Pure functions from a scan and a policy to actions, so that past decisions can be replayed under other thresholds.
import { ACTIONS, type Action, actionFor } from '../config/thresholds.ts';
import { domainOf, normaliseAddress, patternsOf } from '../mail/address.ts';
import type { Reason } from '../mail/reason.ts';
import type { Policy, SenderList } from './policy.ts';
import type { Scan } from './scanner.ts';

/** The list patterns that a message's senders match, most specific first. */
export interface Senders {
  claimed: string[];
  proven: string[];
}

export interface Choice {
  action: Action;
  /** The list that decided in place of the thresholds. */
  list?: 'allow' | 'block';
}

export function sendersOf({ content, provenFrom = '', authentication }: Scan, envelopeSender: string): Senders {
  const spf = authentication?.spf;
  const isEnvelopeProven = spf?.result === 'pass' && spf.domain === domainOf(normaliseAddress(envelopeSender));
  return {
    claimed: [provenFrom, content.identity.from, envelopeSender].flatMap(patternsOf),
    proven: [provenFrom, isEnvelopeProven ? envelopeSender : ''].flatMap(patternsOf),
  };
}

/** Anyone can claim an address, so an allow entry counts only for a sender who proved it. */
function lookUp(list: SenderList | undefined, { claimed, proven }: Senders): 'allow' | 'block' | undefined {
  for (const pattern of claimed) {
    const found = list?.get(pattern);
    if (found === 'block' || (found === 'allow' && proven.includes(pattern))) return found;
  }
  return undefined;
}

export function decide(probability: number, senders: Senders, policy: Policy): Choice {
  const site = policy.siteLists.map((list) => lookUp(list, senders)).find(Boolean);
  const list = site === 'block' ? site : (lookUp(policy.ownList, senders) ?? site);
  if (list === 'allow') return { action: 'deliver', list };
  if (list === 'block') return { action: policy.thresholds.reject === 'off' ? 'quarantine' : 'reject', list };
  return { action: actionFor(probability, policy.thresholds) };
}

/** Says when a list decided for some recipient. It has no weight, since it leaves the probability alone. */
export function listReasons(choices: Choice[]): Reason[] {
  const used = (['block', 'allow'] as const).filter((list) => choices.some((choice) => choice.list === list));
  return used.map((list) => ({ id: `${list}-list`, text: `The sender is on the ${list} list.`, weight: 0 }));
}

export function isDelivered(action: Action): boolean {
  return action === 'deliver' || action === 'tag';
}

export function mildest(actions: Action[]): Action {
  return ACTIONS.find((action) => actions.includes(action))!;
}

export function strongest(actions: Action[]): Action {
  return ACTIONS.findLast((action) => actions.includes(action))!;
}

/**
 * What can be done for the recipients of one message. They share one reply, so it is refused only if all want that.
 * Those who get it share its headers, so it is tagged only if all of them want that.
 */
export function reconcile(
  wanted: Action[],
  { canReject, canHold }: { canReject: boolean; canHold: boolean },
): Action[] {
  if (canReject && mildest(wanted) === 'reject') return wanted;
  const possible = wanted.map((action) => (isDelivered(action) ? action : canHold ? 'quarantine' : 'tag'));
  const shared = mildest(possible);
  return possible.map((action) => (isDelivered(action) ? shared : action));
}
