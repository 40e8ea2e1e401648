import { isIP } from 'node:net';
import * as z from 'zod';
import { amount, choice, flag, list, parsed, path, text } from '../values.ts';

const resolver = parsed((value): string => {
  const written = String(value).trim();
  const [, host = '', port] = /^\[?(.+?)\]?:(\d+)$/.exec(written) ?? [];
  if (isIP(written) || (isIP(host) && Number(port) >= 1 && Number(port) <= 65_535)) return written;
  throw new Error('must be an IP address, with or without a port, such as 127.0.0.1 or "[::1]:5353"');
});

const blocklist = z
  .strictObject({
    zone: text.regex(/^[\w-]+(\.[\w-]+)+\.?$/, 'must be a DNS zone such as bl.example.org'),
    kind: choice('address', 'domain').prefault('address'),
    weight: amount(-20, 20).prefault(3),
  })
  .refine(({ kind, weight }) => kind === 'address' || weight >= 0, {
    path: ['weight'],
    error: 'must not be negative for a list of domains, since anyone can name a domain; use knownDomains',
  });

export const senderKeys = {
  dns: z
    .strictObject({
      enabled: flag.prefault(true).describe('Whether SPF, DKIM, DMARC, blocklists and client names are looked up.'),
      servers: list(resolver).prefault([]).describe("Resolvers, as address or address:port. Empty means the system's."),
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
