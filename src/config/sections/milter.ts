import * as z from 'zod';
import { amount, count, listener, listenerSection } from '../values.ts';

export const milter = listenerSection(
  z.strictObject({
    listen: listener.prefault('off').describe('Where the milter listens: host:port, a Unix socket, or `off`.'),
    maxConnections: count(1, 1_000_000).prefault(2000).describe('Open connections; Postfix makes one for each client.'),
    idleTimeoutSeconds: amount(0.1, 86_400)
      .prefault(7200)
      .describe('How long Postfix may stay silent, as it does while a slow client sends it a message.'),
  }),
);
