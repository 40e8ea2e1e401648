// The costly half of a scan: reading the content and checking the sender. A server runs one in each worker thread.
import type { Config } from '../config/schema.ts';
import { contentOf } from '../mail/content.ts';
import type { Envelope } from '../mail/envelope.ts';
import { parseMessage } from '../mail/parse.ts';
import type { Reason } from '../mail/reason.ts';
import type { ModelFiles } from '../model/files.ts';
import { openModel } from '../model/kinds.ts';
import { applySiteModel, type SiteModel } from '../model/site.ts';
import { digestOf, sketchOf } from '../model/site-fingerprint.ts';
import { asBuffer } from '../runtime/thread.ts';
import type { SenderChecks, SenderFindings } from '../sender/checks.ts';
import { identityOf, type SenderIdentity } from '../sender/identity.ts';

/** All that depends on the content alone, and may therefore be cached. */
export interface ContentVerdict {
  logOdds: number;
  reasons: Reason[];
  hasGtube: boolean;
  subject: string;
  identity: SenderIdentity;
  digest: string;
  sketch: string;
}

export interface Findings {
  /** A ContentVerdict as JSON, which is cheaper than objects to send between threads and to keep in the cache. */
  contentJson?: string;
  sender?: SenderFindings;
  /** For the log, which belongs to the main thread. */
  warnings?: string[];
}

export interface ExaminerSetup {
  model: ModelFiles;
  dns: Config['dns'];
}

export interface Examiner {
  /** Resolves once the model is loaded. */
  ready(): Promise<void>;
  /** Applies to every later call. */
  useSite(site: SiteModel | undefined): void;
  /** The sender is checked only when an envelope is given. */
  examine(raw: Uint8Array, wantsContent: boolean, envelope?: Envelope): Promise<Findings>;
}

const MAX_SUBJECT_LENGTH = 300;

export function createExaminer({ model: files, dns }: ExaminerSetup): Examiner {
  const loading = openModel(files);
  const warnings: string[] = [];
  let currentSite: SiteModel | undefined;
  let senderChecks: Promise<SenderChecks> | undefined;
  // The failure reaches whoever calls next.
  loading.catch(() => {});

  async function readContent(raw: Buffer, site: SiteModel | undefined): Promise<string> {
    const model = await loading;
    const message = await parseMessage(contentOf(raw, model.extraHeaders));
    const base = await model.score(message);
    const { logOdds, reasons } = site ? applySiteModel(site, message, base) : base;
    if (!Number.isFinite(logOdds)) throw new Error('the model gave no number');
    const subject = message.subject.slice(0, MAX_SUBJECT_LENGTH);
    return JSON.stringify({
      logOdds,
      reasons,
      hasGtube: message.hasGtube,
      subject,
      identity: identityOf(message),
      digest: digestOf(raw, message),
      sketch: sketchOf(message),
    } satisfies ContentVerdict);
  }

  async function checkSender(raw: Buffer, envelope: Envelope): Promise<SenderFindings> {
    senderChecks ??= import('../sender/checks.ts').then(({ createSenderChecks }) =>
      createSenderChecks({ ...dns, timeoutMs: dns.timeoutSeconds * 1000 }, (text) => warnings.push(text)),
    );
    return (await senderChecks).check(raw, envelope);
  }

  return {
    async ready(): Promise<void> {
      await loading;
    },
    useSite(site: SiteModel | undefined): void {
      currentSite = site;
    },
    async examine(bytes: Uint8Array, wantsContent: boolean, envelope?: Envelope): Promise<Findings> {
      const raw = asBuffer(bytes);
      const [sender, contentJson] = await Promise.all([
        envelope && checkSender(raw, envelope),
        wantsContent ? readContent(raw, currentSite) : undefined,
      ]);
      return { contentJson, sender, warnings: warnings.length > 0 ? warnings.splice(0) : undefined };
    },
  };
}
