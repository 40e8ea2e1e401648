import * as z from 'zod';
import { listener, listenerSection } from '../values.ts';

export const milter = listenerSection(
  z.strictObject({
    listen: listener.prefault('off').describe('Where the milter listens: host:port, a Unix socket, or `off`.'),
  }),
);
