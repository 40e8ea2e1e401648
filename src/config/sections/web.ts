import * as z from 'zod';
import { listener, listenerSection } from '../values.ts';

export const webKeys = {
  http: listenerSection(
    z.strictObject({
      listen: listener
        .prefault('127.0.0.1:8025')
        .describe('Where the review page, API and metrics are served, or `off`.'),
    }),
  ),
};
