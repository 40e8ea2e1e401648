// SPF, DKIM, DMARC and blocklists for one message, under one deadline.
import ipaddr from 'ipaddr.js';
import { describeError } from '../config/user-error.ts';
import type { Authentication } from '../mail/authentication.ts';
import type { Client, Envelope } from '../mail/envelope.ts';
import { type HeaderBlock, splitHeaders } from '../mail/headers.ts';
import type { Reason } from '../mail/reason.ts';
import { soleFromAddress } from './addresses.ts';
import { alignedResults, DMARC_POLICIES, type Strictness, withAuthenticatedDomain } from './alignment.ts';
import { type Blocklist, createBlocklists } from './blocklists.ts';
import { checkDkim } from './dkim.ts';
import { createDns, type DnsSession, isAbsent, type Lookup } from './dns.ts';
import { domainOfAddress, hostNameOf, organisationOf } from './domain-names.ts';
import { mailauth } from './mailauth.ts';

export interface SenderCheckOptions {
  /** `address` or `address:port`; none means the system's resolvers. */
  servers: string[];
  timeoutMs: number;
  blocklists: Blocklist[];
}

export interface SenderFindings {
  /** Undefined when nothing could be checked. */
  authentication: Authentication | undefined;
  /** Blocklist entries. */
  reasons: Reason[];
}

export interface SenderChecks {
  /** Never rejects, and takes no longer than the timeout. */
  check(raw: Buffer, envelope: Envelope): Promise<SenderFindings>;
}

const LOCAL_RANGES = ['loopback', 'private', 'uniqueLocal', 'linkLocal', 'carrierGradeNat', 'unspecified'];

export function createSenderChecks(options: SenderCheckOptions, warn: (text: string) => void): SenderChecks {
  const dns = createDns(options.servers, options.timeoutMs, warn);
  const consultBlocklists = createBlocklists(options.blocklists, warn);
  return {
    async check(raw: Buffer, envelope: Envelope): Promise<SenderFindings> {
      const nothing = { authentication: undefined, reasons: [] };
      const client = publicClient(envelope);
      const headers = splitHeaders(raw);
      if (!(client || headers.fields.some(({ name }) => name === 'dkim-signature')) || !dns.isUp()) return nothing;
      const session = dns.startSession();
      try {
        const from = soleFromAddress(raw, headers.fields);
        const fromDomain = from && domainOfAddress(from);
        const named = [fromDomain ?? '', domainOfAddress(envelope.sender), hostNameOf(client?.helo ?? '')];
        const domains = new Set(named.filter((domain) => /\.[a-z]/.test(domain)).map(organisationOf));
        const [authentication, reasons] = await Promise.all([
          authenticate(raw, headers, fromDomain, envelope.sender, client, session),
          consultBlocklists({ address: client ? [client.address] : [], domain: [...domains] }, session.lookup),
        ]);
        return { authentication, reasons };
      } catch (error) {
        warn(`The sender checks failed on a message, which is judged without them: ${describeError(error)}`);
        return nothing;
      } finally {
        session.end();
      }
    },
  };
}

/** A local client is a relay of ours, whose address says nothing about the sender. */
function publicClient({ client }: Envelope): Client | undefined {
  const isPublic =
    client && ipaddr.isValid(client.address) && !LOCAL_RANGES.includes(ipaddr.process(client.address).range());
  return isPublic ? client : undefined;
}

async function authenticate(
  raw: Buffer,
  headers: HeaderBlock,
  fromDomain: string | undefined,
  sender: string,
  client: Client | undefined,
  dns: DnsSession,
): Promise<Authentication> {
  const [spf, dkim, record] = await Promise.all([
    client && checkSpf(sender, client, dns.lookup),
    checkDkim(raw, headers, fromDomain, dns),
    fromDomain ? findDmarcRecord(fromDomain, dns.lookup) : undefined,
  ]);
  const dmarc = fromDomain && record ? judgeDmarc({ spf, dkim }, fromDomain, record) : undefined;
  const results = { spf, dkim, dmarc };
  // A policy that asks for strict alignment holds even where it is too early to call the result a failure.
  const isRuledOut = typeof record === 'object' && dmarc?.result !== 'pass';
  return isRuledOut ? results : withAuthenticatedDomain(results, fromDomain);
}

async function checkSpf(sender: string, client: Client, lookup: Lookup): Promise<Authentication['spf']> {
  const helo = hostNameOf(client.helo ?? '');
  // RFC 7208 section 2.4: a bounce is checked by its HELO name.
  const domain = sender ? domainOfAddress(sender) : helo;
  if (!domain) return { result: 'none', domain };
  let hasLookupFailed = false;
  const resolver: Lookup = (name, type) =>
    lookup(name, type).catch((error) => {
      hasLookupFailed ||= !isAbsent(error);
      throw error;
    });
  const localPart = /^([^@]{1,64})@[^@]+$/.exec(sender)?.[1] ?? 'postmaster';
  const request = { sender: `${localPart}@${domain}`, ip: client.address, helo, mta: 'postern', resolver };
  const { result } = (await mailauth().spf(request)).status;
  // mailauth passes over some failed lookups and carries on to "-all".
  return { result: hasLookupFailed && result !== 'pass' ? 'temperror' : result, domain };
}

interface DmarcRecord {
  policy: (typeof DMARC_POLICIES)[number];
  strict: Strictness;
}

/** Only the record is taken from mailauth: its own verdict passes relaxed alignment where strict is asked for. */
async function findDmarcRecord(domain: string, lookup: Lookup): Promise<DmarcRecord | 'none' | 'temperror'> {
  const getDmarcRecord = mailauth().getDmarcRecord;
  // It looks up a null parent for a name that has no registered domain.
  const record = await getDmarcRecord(domain, (name, type) =>
    name === '_dmarc.null' ? Promise.resolve([]) : lookup(name, type),
  ).catch(() => 'temperror' as const);
  if (!record || record === 'temperror') return record || 'none';
  const tag = (value: string | false | undefined): string => (value || '').trim().toLowerCase();
  const stated = tag((record.isOrgRecord && record.sp) || record.p);
  return {
    policy: DMARC_POLICIES.find((name) => name === stated) ?? 'none',
    strict: { spf: tag(record.aspf) === 's', dkim: tag(record.adkim) === 's' },
  };
}

function judgeDmarc(
  results: Authentication,
  domain: string,
  record: DmarcRecord | 'none' | 'temperror',
): Authentication['dmarc'] {
  if (typeof record === 'string') return { result: record, domain };
  const aligned = alignedResults(results, domain, record.strict);
  const result = aligned.includes('pass') ? 'pass' : aligned.includes('temperror') ? 'temperror' : 'fail';
  // Without the sender's address, SPF might have passed for all we know.
  return result === 'fail' && !results.spf ? undefined : { result, domain, policy: record.policy };
}
