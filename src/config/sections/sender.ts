import * as z from 'zod';
import { amount, choice, flag, list, path, text } from '../values.ts';

const blocklist = z.strictObject({
  zone: text,
  kind: choice('address', 'domain').prefault('address'),
  weight: amount(-20, 20).prefault(3),
});

export const senderKeys = {
  dns: z
    .strictObject({
      enabled: flag.prefault(true).describe('Whether SPF, DKIM, DMARC, blocklists and client names are looked up.'),
      servers: list(text).prefault([]).describe("Resolvers, as address or address:port. Empty means the system's."),
      timeoutSeconds: amount(0.01, 60).prefault(3).describe("One deadline for all of a message's lookups."),
      blocklists: list(blocklist)
        .prefault([])
        .describe('Each has a `zone`, a `kind` (`address` or `domain`) and a `weight`.'),
    })
    .prefault({}),
  trustedAuthServers: list(text)
    .prefault([])
    .describe('Names of your own servers whose Authentication-Results headers are believed.'),
  knownDomains: path.optional().describe('A list of well-known domains: one a line, or a Majestic or Tranco CSV.'),
};
