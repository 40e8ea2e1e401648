// Stands between Postern and Postfix, so that the link can be slow or break at a chosen moment.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../test/support/scratch.ts';

export interface Tap {
  address: string;
  delayMs: number;
  /** Sees what Postern sends, after it is passed on. True cuts the link before Postfix's answer. */
  watch?: (sent: string) => boolean;
  close(): void;
}

export async function startTap(postfixPort: number): Promise<Tap> {
  const port = await freePort();
  const tap: Tap = { address: `127.0.0.1:${port}`, delayMs: 0, close: () => server.close() };
  const server = createServer({ noDelay: true }, async (postern) => {
    const postfix = connect({ host: '127.0.0.1', port: postfixPort, noDelay: true });
    postern.on('error', () => {}).on('close', () => postfix.end());
    postern.on('data', (chunk) => {
      postfix.write(chunk);
      if (tap.watch?.(chunk.toString('latin1'))) postern.destroy();
    });
    try {
      for await (const chunk of postfix) {
        if (tap.delayMs > 0) await sleep(tap.delayMs);
        postern.write(chunk);
      }
      postern.end();
    } catch {
      postern.destroy();
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return tap;
}
