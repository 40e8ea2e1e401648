// Joins the content verdict, cached or not, with the evidence about the sender into one probability.
import { createHash } from 'node:crypto';
import type { Cache } from '../cache/cache.ts';
import type { Config } from '../config/schema.ts';
import { VERSION } from '../config/version.ts';
import type { Authentication } from '../mail/authentication.ts';
import { contentPiecesOf } from '../mail/content.ts';
import type { Envelope } from '../mail/envelope.ts';
import type { Reason } from '../mail/reason.ts';
import type { ModelFiles } from '../model/files.ts';
import { probabilityOf } from '../model/probability.ts';
import type { SiteModel } from '../model/site.ts';
import { authenticatedSender } from '../sender/addresses.ts';
import { readAuthenticationResults } from '../sender/authentication-header.ts';
import { weighSender } from '../sender/evidence.ts';
import { type KnownDomains, knownDomainRank } from '../sender/known-domains.ts';
import type { ContentVerdict, Examiner } from './examiner.ts';
import { LARGE_MESSAGE_BYTES } from './examiner-pool.ts';
import type { Learning } from './learning/learning.ts';

export interface Scan {
  probability: number;
  logOdds: number;
  /** Weightiest first. */
  reasons: Reason[];
  content: ContentVerdict;
  /** The results that the verdict rests on. */
  authentication?: Authentication;
  /** The results of our own checks, for our Authentication-Results header. */
  ownAuthentication?: Authentication;
  /** The From address, when its domain vouches for the message. */
  provenFrom?: string;
  isCached: boolean;
}

export interface ScanOptions {
  /** Given for live mail, whose sender is checked in the DNS. */
  envelope?: Envelope;
  trustTopmostResults?: boolean;
}

export interface ScannerParts {
  config: Config;
  model: ModelFiles;
  examiner: Examiner;
  knownDomains?: KnownDomains;
  cache?: Cache;
  learning?: Learning;
  warn(text: string): void;
}

const GTUBE_REASON: Reason = { id: 'gtube', text: 'It holds the GTUBE test string.', weight: 100 };

const totalWeight = (reasons: Reason[]): number => reasons.reduce((sum, { weight }) => sum + weight, 0);

/** Something else in a shared Redis may have written under our key. */
function readCached(json: string | undefined): ContentVerdict | undefined {
  try {
    const verdict = json === undefined ? undefined : JSON.parse(json);
    return typeof verdict?.logOdds === 'number' && verdict.identity ? verdict : undefined;
  } catch {
    return undefined;
  }
}

export class Scanner {
  private readonly parts: ScannerParts;
  private site?: SiteModel;

  constructor(parts: ScannerParts) {
    this.parts = parts;
  }

  async scan(raw: Buffer, { envelope, trustTopmostResults }: ScanOptions = {}): Promise<Scan> {
    const { config, cache, examiner, learning, knownDomains } = this.parts;
    const site = this.followSite();
    // Hashing a large message would stall this thread, and it is seldom seen twice.
    const key = cache && raw.length <= LARGE_MESSAGE_BYTES ? this.cacheKeyOf(raw) : undefined;
    const cached = key ? readCached(await cache?.get(key)) : undefined;

    const trust = trustTopmostResults ? 'topmost' : config.trustedAuthServers;
    const believed = trust.length > 0 ? readAuthenticationResults(raw, trust) : undefined;
    const needsDns = config.dns.enabled && (!believed || config.dns.blocklists.length > 0);
    const toCheck = needsDns ? envelope : undefined;
    const findings = cached && !toCheck ? {} : await examiner.examine(raw, !cached, toCheck);
    findings.warnings?.forEach(this.parts.warn);
    const content: ContentVerdict = cached ?? JSON.parse(findings.contentJson!);
    if (key && !cached && site === this.site) cache?.set(key, findings.contentJson!);

    const ownAuthentication = findings.sender?.authentication;
    const authentication = believed ?? ownAuthentication;
    const known = knownDomains && { has: (domain: string) => knownDomainRank(knownDomains, domain) !== undefined };
    const added = [...weighSender(content.identity, authentication, known), ...(findings.sender?.reasons ?? [])];
    const provenFrom = authenticatedSender(raw, authentication);
    if (learning)
      added.push(...learning.evidence({ content, provenFrom, logOdds: content.logOdds + totalWeight(added) }));
    const logOdds = content.logOdds + totalWeight(added);
    const reasons = [...content.reasons, ...added].sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
    if (content.hasGtube) reasons.unshift(GTUBE_REASON);
    const probability = content.hasGtube ? 1 : probabilityOf(logOdds);
    const isCached = cached !== undefined;
    return { probability, logOdds, reasons, content, authentication, ownAuthentication, provenFrom, isCached };
  }

  /** The probability for one recipient, after their own feedback. */
  probabilityFor(mailbox: string, scan: Scan): number {
    const personal = this.parts.learning?.personal(mailbox, scan) ?? [];
    if (personal.length === 0 || scan.content.hasGtube) return scan.probability;
    return probabilityOf(scan.logOdds + totalWeight(personal));
  }

  private followSite(): SiteModel | undefined {
    const site = this.parts.learning?.site;
    if (site !== this.site) this.parts.examiner.useSite(site);
    this.site = site;
    return site;
  }

  private cacheKeyOf(raw: Buffer): string {
    const { model } = this.parts;
    const versions = `${VERSION} ${model.version} ${this.site?.version}\n`;
    const hash = createHash('sha256').update(versions);
    for (const piece of contentPiecesOf(raw, model.extraHeaders)) hash.update(piece);
    return hash.digest('base64url');
  }
}
