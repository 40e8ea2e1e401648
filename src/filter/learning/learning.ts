import type { Config } from '../../config/schema.ts';
import type { Envelope } from '../../mail/envelope.ts';
import type { Reason } from '../../mail/reason.ts';
import type { ModelFiles } from '../../model/files.ts';
import type { SiteModel } from '../../model/site.ts';
import type { Log } from '../../runtime/log.ts';
import type { Authentication } from '../../sender/authentication-result.ts';
import type { Store } from '../../store/store.ts';
import type { ContentVerdict } from '../examiner.ts';

export interface Lesson {
  label: 'spam' | 'ham';
  /** The message, or what history knows of it. */
  message: { raw: Buffer } | { digest: string; from: string; subject: string };
  /** As it was found when the message arrived. */
  authentication?: Authentication;
  /** Who or what gave it, for the feedback list. */
  source: string;
  /** The mailbox that it is confined to until an administrator approves it. */
  recipient?: string;
}

/** The getters read memory alone. The pipeline calls `store.changes.catchUp()` before it uses them. */
export interface Learning {
  /** The same object until something changes. */
  readonly site: SiteModel | undefined;
  /** Site-wide evidence that is not cached, added to `logOdds`: reputation, correspondents, this very message. */
  evidence(content: ContentVerdict, authentication: Authentication | undefined, logOdds: number): Reason[];
  /** What one recipient's own feedback adds to the site-wide `logOdds`. */
  personal(
    mailbox: string,
    content: ContentVerdict,
    authentication: Authentication | undefined,
    logOdds: number,
  ): Reason[];
  /** Resolves once the next verdict will show it. */
  teach(lessons: Lesson[]): Promise<void>;
  /** Mail from a logged-in user. It is not waited for, and never throws. */
  noteOutgoing(envelope: Envelope): void;
  /** Switches to another base model or configuration after a reload. */
  reload(config: Config, model: ModelFiles): Promise<void>;
  close(): Promise<void>;
}

export async function openLearning(_config: Config, _model: ModelFiles, _store: Store, _log: Log): Promise<Learning> {
  return {
    site: undefined,
    evidence: () => [],
    personal: () => [],
    teach: async () => {},
    noteOutgoing: () => {},
    reload: async () => {},
    close: async () => {},
  };
}
