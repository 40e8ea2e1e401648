import { Thread } from '../../runtime/thread.ts';
import type { NewFeedback } from '../../store/feedback.ts';
import type { Lesson, LessonSettings } from './lessons.ts';
import type { Teacher } from './teacher-thread.ts';

/** Up to this much is read in a few milliseconds, which is less than a thread takes to start. */
const INLINE_BYTES = 128 * 1024;
const IDLE_MS = 5000;

export function startTeacher(): Thread<Teacher> {
  return new Thread('filter/learning/teacher-thread.js', undefined, { maxYoungGenerationSizeMb: 8 });
}

/** Reads lessons, in a thread when they are large. The thread ends when it is idle. */
export class LessonReader {
  private thread?: Thread<Teacher>;
  private idleTimer?: NodeJS.Timeout;

  async read(lessons: Lesson[], settings: LessonSettings): Promise<NewFeedback[]> {
    const bytes = lessons.reduce((sum, { message }) => sum + ('raw' in message ? message.raw.length : 0), 0);
    if (bytes <= INLINE_BYTES) {
      const { feedbackOf } = await import('./lessons.ts');
      return Promise.all(lessons.map((lesson) => feedbackOf(lesson, settings)));
    }
    if (!this.thread?.isAlive) this.thread = startTeacher();
    try {
      return await this.thread.call('prepare', lessons, settings);
    } finally {
      clearTimeout(this.idleTimer);
      this.idleTimer = setTimeout(() => this.thread?.pendingCalls === 0 && this.close(), IDLE_MS).unref();
    }
  }

  async close(): Promise<void> {
    const { thread } = this;
    this.thread = undefined;
    await thread?.stop();
  }
}
