// Changes to the stored allow and block lists. An `owner` is a recipient's mailbox, or absent for the whole site.
import type { Config } from '../config/schema.ts';
import { describeError, UserError } from '../config/user-error.ts';
import { parsePattern, recipientMailboxOf } from '../mail/address.ts';
import { type ListEntry, SITE } from '../store/lists.ts';
import { audit, type Reviewer } from './audit.ts';
import type { Site } from './site.ts';

/** Every node keeps all lists in memory. */
const MAX_OWN_ENTRIES = 1000;

function patternOf(written: string): string {
  try {
    return parsePattern(written);
  } catch (error) {
    throw new UserError(`"${written}" ${describeError(error)}`);
  }
}

/** Resolves to the pattern as it is stored. */
export async function addToList(
  site: Site,
  reviewer: Reviewer,
  owner: string | undefined,
  list: ListEntry['list'],
  written: string,
): Promise<string> {
  const pattern = patternOf(written);
  const others = owner ? (await site.store.lists.entries(owner)).filter((entry) => entry.pattern !== pattern) : [];
  if (others.length >= MAX_OWN_ENTRIES) {
    throw new UserError(`one recipient's lists hold up to ${MAX_OWN_ENTRIES} entries; remove some first`);
  }
  await site.store.lists.put(owner ?? SITE, list, pattern);
  await audit(site, reviewer, list, pattern, `for ${owner ?? 'everyone'}`);
  return pattern;
}

export async function removeFromList(
  site: Site,
  reviewer: Reviewer,
  owner: string | undefined,
  written: string,
): Promise<void> {
  const pattern = patternOf(written);
  if (!(await site.store.lists.remove(owner ?? SITE, pattern))) {
    throw new UserError(`${pattern} is not on the stored lists of ${owner ?? 'the site'}`);
  }
  await audit(site, reviewer, 'unlist', pattern, `for ${owner ?? 'everyone'}`);
}

/** The mailbox of a recipient's address as someone typed it. */
export function parseMailbox(written: string, config: Config): string {
  const pattern = written.includes('@') ? patternOf(written) : '';
  if (!pattern.includes('@')) throw new UserError(`"${written}" must be a recipient's address such as ann@example.com`);
  return recipientMailboxOf(pattern, config);
}
