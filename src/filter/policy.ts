// Gathers what applies to one recipient, from the configuration and the stored lists.
import type { Config } from '../config/schema.ts';
import type { Thresholds } from '../config/thresholds.ts';
import { domainOf, mailboxOf, normaliseAddress, recipientMailboxOf } from '../mail/address.ts';
import { type ListEntry, SITE } from '../store/lists.ts';

/** By pattern. */
export type SenderList = ReadonlyMap<string, 'allow' | 'block'>;

export interface Policy {
  thresholds: Thresholds;
  /** The administrator's lists, most specific first. */
  siteLists: SenderList[];
  /** The recipient's own. */
  ownList?: SenderList;
}

interface Level {
  thresholds: Partial<Thresholds>;
  list: SenderList;
}

function listOf({ allow, block }: { allow: string[]; block: string[] }): Map<string, 'allow' | 'block'> {
  const list = new Map<string, 'allow' | 'block'>();
  for (const pattern of allow) list.set(pattern, 'allow');
  for (const pattern of block) list.set(pattern, 'block');
  return list;
}

export class Policies {
  /** For mail with no known recipient. */
  readonly general: Policy;
  private readonly config: Config;
  private readonly overrides = new Map<string, Level>();
  private readonly storedLists = new Map<string, Map<string, 'allow' | 'block'>>();

  constructor(config: Config, entries: ListEntry[]) {
    this.config = config;
    for (const { owner, pattern, list } of entries) {
      this.storedLists.set(owner, (this.storedLists.get(owner) ?? new Map()).set(pattern, list));
    }
    for (const [key, override] of Object.entries(config.overrides)) {
      this.overrides.set(key, { thresholds: override.thresholds, list: listOf(override) });
    }
    const siteList = new Map([...(this.storedLists.get(SITE) ?? []), ...listOf(config)]);
    this.general = { thresholds: config.thresholds, siteLists: [siteList] };
  }

  of(recipient: string): Policy {
    const address = normaliseAddress(recipient);
    const policy = { ...this.general, ownList: this.storedLists.get(recipientMailboxOf(address, this.config)) };
    for (const key of new Set([domainOf(address), mailboxOf(address), address])) {
      const level = this.overrides.get(key);
      if (!level) continue;
      policy.thresholds = { ...policy.thresholds, ...level.thresholds };
      policy.siteLists = [level.list, ...policy.siteLists];
    }
    return policy;
  }
}
