import type { Config } from '../config/schema.ts';
import type { Envelope } from '../mail/envelope.ts';

export interface Sent {
  /** The recipients that Postfix took it for, as they were written. */
  accepted: string[];
  refused: { recipient: string; reply: string }[];
  queueId?: string;
}

/**
 * Hands one message to Postfix, or on trial to the Maildir, by the route that does not filter it again.
 * Fails, with Postfix's reply or the cause, unless it was taken for someone.
 */
export async function sendMessage(_config: Config, _envelope: Envelope, _pieces: Buffer[]): Promise<Sent> {
  throw new Error('delivery is not built yet');
}
