// Spreads scans over worker threads, which share one copy of the model. A thread that dies or hangs is replaced.
import type { Envelope } from '../mail/envelope.ts';
import type { SiteModel } from '../model/site.ts';
import { Thread } from '../runtime/thread.ts';
import type { Examiner, ExaminerSetup, Findings } from './examiner.ts';
import type { ExaminerThread } from './examiner-thread.ts';

/** Larger mail has a thread to itself, so that small mail never waits behind it. */
export const LARGE_MESSAGE_BYTES = 512 * 1024;
/** Reading HTML can take ten times its size in memory, so larger mail goes one at a time. */
const HUGE_MESSAGE_BYTES = 4 << 20;
const WATCH_INTERVAL_MS = 40_000;
const THREAD_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 1536 };

interface Lane {
  thread?: Thread<ExaminerThread>;
  hasProgressed: boolean;
}

export class ExaminerPool implements Examiner {
  private readonly setup: ExaminerSetup;
  private readonly lanes: Lane[];
  private readonly largeLane: Lane = { hasProgressed: false };
  private readonly watchdog = setInterval(() => this.watch(), WATCH_INTERVAL_MS).unref();
  private site?: SiteModel;
  private lastHuge: Promise<unknown> = Promise.resolve();

  constructor(setup: ExaminerSetup, size: number) {
    this.setup = setup;
    this.lanes = Array.from({ length: size }, () => ({ hasProgressed: false }));
  }

  async ready(): Promise<void> {
    await Promise.all(this.lanes.map((lane) => this.threadOf(lane).call('ready')));
  }

  useSite(site: SiteModel | undefined): void {
    this.site = site;
    // A dead thread's successor gets it when it starts.
    for (const { thread } of [...this.lanes, this.largeLane]) thread?.call('useSite', site).catch(() => {});
  }

  examine(raw: Uint8Array, wantsContent: boolean, envelope?: Envelope): Promise<Findings> {
    const examineIn = async (lane: Lane): Promise<Findings> => {
      const thread = this.threadOf(lane);
      if (thread.pendingCalls === 0) lane.hasProgressed = true;
      const findings = await thread.call('examine', raw, wantsContent, envelope);
      lane.hasProgressed = true;
      return findings;
    };
    if (raw.length <= LARGE_MESSAGE_BYTES) return examineIn(this.leastBusyLane());
    if (raw.length <= HUGE_MESSAGE_BYTES) return examineIn(this.largeLane);
    const examining = this.lastHuge.then(() => examineIn(this.largeLane));
    this.lastHuge = examining.then(() => this.largeLane.thread?.call('collectGarbage')).catch(() => {});
    return examining;
  }

  async close(): Promise<void> {
    clearInterval(this.watchdog);
    await Promise.all([...this.lanes, this.largeLane].map(({ thread }) => thread?.stop()));
  }

  private leastBusyLane(): Lane {
    const load = ({ thread }: Lane): number => thread?.pendingCalls ?? 0;
    return this.lanes.reduce((best, lane) => (load(lane) < load(best) ? lane : best));
  }

  private threadOf(lane: Lane): Thread<ExaminerThread> {
    if (!lane.thread?.isAlive) {
      const data = { setup: this.setup, isForLargeMail: lane === this.largeLane };
      lane.thread = new Thread('filter/examiner-thread.js', data, THREAD_LIMITS);
      lane.hasProgressed = true;
      if (this.site) lane.thread.call('useSite', this.site).catch(() => {});
    }
    return lane.thread;
  }

  /** Stops a thread that hangs, and the large lane's when it is idle, since it holds much memory. */
  private watch(): void {
    for (const lane of [...this.lanes, this.largeLane]) {
      if (!lane.hasProgressed && (lane === this.largeLane || lane.thread?.pendingCalls)) {
        void lane.thread?.stop();
        lane.thread = undefined;
      }
      lane.hasProgressed = false;
    }
  }
}
