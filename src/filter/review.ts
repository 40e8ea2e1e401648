// What can be done with held mail, from the command line and the review page alike.
import { describeError, UserError } from '../config/user-error.ts';
import { type Sent, sendMessage } from '../delivery/send.ts';
import { applyEdits } from '../mail/edits.ts';
import type { Claim, HeldItem } from '../store/quarantine.ts';
import { statusHeader } from './marks.ts';
import type { Site } from './site.ts';

/** With a `mailbox`, a recipient who acts on their own copy alone. */
export interface Reviewer {
  name: string;
  mailbox?: string;
}

export function notHeld(id: string): UserError {
  return new UserError(`nothing is held under the id ${id}; it may have been released or deleted already`);
}

/** Runs `work` with the sole right to the item. It stays held for every recipient that `work` does not give back. */
async function withClaim(
  { store }: Site,
  id: string,
  reviewer: Reviewer,
  work: (item: HeldItem, claim: Claim) => Promise<string[]>,
): Promise<HeldItem> {
  const item = await store.quarantine.find(id);
  if (!item) throw notHeld(id);
  const claim = await store.quarantine.claim(id, reviewer.mailbox);
  if (!claim)
    throw new UserError(`${id} is already being released or deleted; if it stays listed, try again in 30 seconds`);
  let done: string[] = [];
  try {
    done = await work(item, claim);
  } finally {
    await claim.settle(done);
  }
  return item;
}

/** Sends it once, to the stored envelope recipients, and learns it as good mail. */
export async function release(site: Site, id: string, reviewer: Reviewer): Promise<Sent> {
  let sent!: Sent;
  let raw!: Buffer;
  const item = await withClaim(site, id, reviewer, async (held, { recipients }) => {
    raw = (await site.store.quarantine.rawOf(id))!;
    const add = [statusHeader({ ...held, reasons: [], isTagged: false, outcome: 'action=release' })];
    const envelope = { sender: held.sender, recipients, client: held.client };
    sent = await sendMessage(site.config, envelope, applyEdits(raw, { add, remove: [] })).catch((error) => {
      throw new UserError(`${id} is still held: ${describeError(error)}`);
    });
    return sent.accepted;
  });
  const lesson = { message: { raw }, authentication: item.authentication, recipient: reviewer.mailbox };
  await site.learning.teach([{ ...lesson, label: 'ham', source: `released by ${reviewer.name}` }]).catch((error) => {
    site.log.warn({ id, cause: describeError(error) }, 'released a message, but could not learn from it');
  });
  return sent;
}

export async function discard(site: Site, id: string, reviewer: Reviewer): Promise<void> {
  await withClaim(site, id, reviewer, async (_item, { recipients }) => recipients);
}
