// Learning at the site, as the pipeline, the commands and the review page see it.
import type { Config } from '../../config/schema.ts';
import type { Envelope } from '../../mail/envelope.ts';
import type { Reason } from '../../mail/reason.ts';
import type { ModelFiles } from '../../model/files.ts';
import type { SiteModel } from '../../model/site.ts';
import { within } from '../../runtime/deadline.ts';
import type { Log } from '../../runtime/log.ts';
import { Correspondents } from '../../store/correspondents.ts';
import { Feedback, type FeedbackOutcome, type NewFeedback } from '../../store/feedback.ts';
import { SITE } from '../../store/lists.ts';
import type { Store } from '../../store/store.ts';
import { CorrespondentBook } from './correspondents.ts';
import { Fitter } from './fitter.ts';
import type { Lesson, LessonSettings } from './lessons.ts';
import { Memory, type Suspect } from './memory.ts';
import { LessonReader } from './teacher.ts';

export type { Lesson };

const CLOSE_WAIT_MS = 5000;

/** `site`, `evidence` and `personal` read memory alone. Call `store.changes.catchUp()` before using them. */
export class Learning {
  /** Lists, undoes and approves. */
  readonly feedback: Feedback;
  readonly correspondents: Correspondents;
  readonly fitter: Fitter;
  private readonly book: CorrespondentBook;
  private readonly lessonReader = new LessonReader();
  private config: Config;
  private memory = new Memory();
  private revision = 0;

  constructor(config: Config, model: ModelFiles, store: Store, log: Log) {
    this.config = config;
    this.feedback = new Feedback(store);
    this.correspondents = new Correspondents(store);
    this.fitter = new Fitter(model, this.feedback, store, log);
    this.book = new CorrespondentBook(this.correspondents, log);
    store.changes.follow('learning', (revision) => this.load(revision));
    store.changes.follow('correspondents', (revision) => this.book.load(revision));
  }

  /** The same object until the weights change. */
  get site(): SiteModel | undefined {
    return this.fitter.site;
  }

  /** Site-wide evidence that is not cached: likeness, reputation, correspondents, this very message. */
  evidence(suspect: Suspect): Reason[] {
    const isCorrespondent = suspect.provenFrom !== undefined && this.book.trusts(suspect.provenFrom);
    return this.memory.reasonsOf(SITE, suspect, suspect.content.logOdds, isCorrespondent);
  }

  /** What one recipient's own feedback adds to the site-wide log-odds. */
  personal(mailbox: string, suspect: Suspect): Reason[] {
    return mailbox === SITE ? [] : this.memory.reasonsOf(mailbox, suspect, suspect.logOdds);
  }

  /** Resolves once the next verdict will show it. */
  async teach(lessons: Lesson[]): Promise<FeedbackOutcome[]> {
    return this.feedback.record(await this.read(lessons));
  }

  /** The first half of `teach`, which stores nothing. */
  read(lessons: Lesson[], settings: Partial<LessonSettings> = {}): Promise<NewFeedback[]> {
    const { subjectTag, hostname, trustedAuthServers } = this.config;
    const trust = [hostname, ...trustedAuthServers];
    return this.lessonReader.read(lessons, { subjectTag, trust, time: Date.now(), ...settings });
  }

  /** Mail from a logged-in user. It is not waited for, and never throws. */
  noteOutgoing(envelope: Envelope, raw: Buffer): void {
    this.book.note(envelope, raw);
  }

  /** Switches to another base model or configuration after a reload. */
  async reload(config: Config, model: ModelFiles): Promise<void> {
    this.config = config;
    await this.fitter.useModel(model);
  }

  async close(): Promise<void> {
    await Promise.all([this.fitter.close(), this.lessonReader.close(), within(CLOSE_WAIT_MS, this.book.flush())]);
  }

  private async load(revision: number): Promise<void> {
    // A restored backup takes the revision back.
    const isRestored = revision < this.revision;
    const memory = isRestored ? new Memory() : this.memory;
    let reached = revision;
    for await (const changes of this.feedback.changesAfter(isRestored ? 0 : this.revision)) {
      for (const change of changes) memory.apply(change);
      reached = Math.max(reached, changes.at(-1)?.revision ?? 0);
    }
    this.memory = memory;
    this.revision = reached;
    await this.fitter.load();
  }
}
