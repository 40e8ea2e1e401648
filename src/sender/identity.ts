import type { ParsedMessage } from '../mail/parse.ts';

/** Who a message says it is from. Small JSON, cached with the content score. */
export interface SenderIdentity {
  /** The From address in lower case, or ''. */
  from: string;
  name: string;
  /** Everything after the @ of `from`. */
  domain: string;
}

export function identityOf({ from }: ParsedMessage): SenderIdentity {
  return {
    from: from.address,
    name: from.name.slice(0, 200),
    domain: from.address.slice(from.address.lastIndexOf('@') + 1),
  };
}
