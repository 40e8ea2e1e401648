// The slow parts of learning, away from the thread that serves mail.
import { contentOf } from '../../mail/content.ts';
import { hashText } from '../../mail/hash.ts';
import { parseMessage } from '../../mail/parse.ts';
import type { ModelFiles } from '../../model/files.ts';
import { openModel } from '../../model/kinds.ts';
import type { Outcome } from '../../model/metrics.ts';
import type { Model } from '../../model/model.ts';
import { siteCorrection, siteFeaturesOf } from '../../model/site.ts';
import { fitSiteWeights, type SiteExample } from '../../model/site-fit.ts';
import { answerCalls } from '../../runtime/thread.ts';
import { organisationOrAddress } from '../../sender/reputation.ts';
import type { NewFeedback } from '../../store/feedback.ts';
import { feedbackOf, type Lesson, type LessonSettings, unpackCopy } from './lessons.ts';

/** Log-odds of the learned messages, each scored by weights that saw nothing from its sender. */
export interface HeldOut {
  before: Outcome[];
  after: Outcome[];
}

const FOLDS = 5;

let model: Model;
const examples: (SiteExample & { fold: number })[] = [];

const teacher = {
  async prepare(lessons: Lesson[], settings: LessonSettings): Promise<NewFeedback[]> {
    const items: NewFeedback[] = [];
    for (const lesson of lessons) items.push(await feedbackOf(lesson, settings));
    return items;
  },

  async useModel(files: ModelFiles): Promise<void> {
    model = await openModel(files);
  },

  async addExamples(copies: Uint8Array[], isSpam: boolean): Promise<void> {
    for (const copy of copies) {
      const message = await parseMessage(contentOf(unpackCopy(copy), model.extraHeaders));
      const baseLogOdds = (await model.score(message)).logOdds;
      const fold = (hashText(organisationOrAddress(message.from.address) || message.text.slice(0, 200)) >>> 8) % FOLDS;
      examples.push({ ...siteFeaturesOf(message), baseLogOdds, isSpam, fold });
    }
  },

  fit: (): Float32Array | undefined => fitSiteWeights(examples),

  crossValidate(): HeldOut {
    const heldOut: HeldOut = { before: [], after: [] };
    for (let tested = 0; tested < FOLDS; tested++) {
      const weights = fitSiteWeights(examples.filter(({ fold }) => fold !== tested));
      for (const { baseLogOdds, isSpam, ...features } of examples.filter(({ fold }) => fold === tested)) {
        const correction = weights ? siteCorrection(weights, features, baseLogOdds) : 0;
        heldOut.before.push({ score: baseLogOdds, isSpam });
        heldOut.after.push({ score: baseLogOdds + correction, isSpam });
      }
    }
    return heldOut;
  },
};

export type Teacher = typeof teacher;
answerCalls(teacher);
