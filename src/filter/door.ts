// The contract between the pipeline and the doors, which turn a protocol into an Arrival and carry out the Verdict.
import type { Endpoint } from '../config/endpoint.ts';
import type { Config } from '../config/schema.ts';
import type { Action } from '../config/thresholds.ts';
import type { HeaderEdits } from '../mail/edits.ts';
import type { Envelope } from '../mail/envelope.ts';
import type { Reason } from '../mail/reason.ts';

export interface Door {
  address: Endpoint;
  /** A line for the administrator at start-up. */
  description: string;
  /** Throws if the new configuration will not do; otherwise gives the function that switches to it. */
  prepareReload?(config: Config): Promise<() => void>;
  /** Stops listening, lets messages in flight finish, and closes idle connections. */
  close(): Promise<void>;
}

export interface Arrival {
  door: 'smtp' | 'milter' | 'api';
  envelope: Envelope;
  raw: Buffer;
  /** False where a refusal would make a bounce; such mail is held instead. */
  canReject: boolean;
  /** False where the caller owns delivery; such mail is tagged instead. */
  canHold: boolean;
  /** Postfix's, when the door knows it before the verdict. */
  queueId?: string;
}

export interface Verdict {
  id: string;
  probability: number;
  reasons: Reason[];
  /** What happens to the message as a whole: `quarantine` and `reject` only when nobody gets it. */
  action: Action;
  /** The envelope's recipients who get it now, exactly as they were written. */
  deliverTo: string[];
  /** Those for whom it is already on disk. */
  heldFor: string[];
  edits: HeaderEdits;
  /**
   * Logs and records the decision; call it once, when the reply to the sender is known. `failure` says why
   * delivery did not happen, so that the sender's retry is not held a second time.
   */
  finish(result?: { queueId?: string; failure?: string }): void;
}
