import * as z from 'zod';
import { listener, listenerSection, text } from '../values.ts';

export const scanApi = listenerSection(
  z.strictObject({
    listen: listener.prefault('off').describe("Where Rspamd's HTTP protocol is served, or `off`."),
    password: text.optional().describe('Needed for learning, and for scanning from beyond loopback.'),
  }),
);
