// Load generators. They share the cores with what they measure, so they do as little as they can.
import { randomBytes } from 'node:crypto';
import { connect } from 'node:net';
import { openSmtp, stuffed } from '../../test/support/smtp-client.ts';

export interface Protocol {
  encode(raw: Buffer): Buffer;
  /** On a new connection. Fails unless the message got a verdict. */
  send(encoded: Buffer): Promise<void>;
}

export interface Timing {
  perSecond: number;
  medianMs: number;
  p99Ms: number;
}

/** With CRLF line endings and a first body line that no cache has seen. */
export function uniqueCopy(raw: Buffer): Buffer {
  const word = randomBytes(8)
    .toString('hex')
    .replace(/\d/g, (digit) => 'klmnopqrst'[Number(digit)]!);
  const text = raw
    .toString('latin1')
    .replace(/\r\n?|\n/g, '\r\n')
    .replace('\r\n\r\n', `\r\n\r\n${word}\r\n`);
  return Buffer.from(text.endsWith('\r\n') ? text : `${text}\r\n`, 'latin1');
}

/** `count` unique messages, drawn evenly from `messages`. */
export function draw(messages: Buffer[], count: number): Buffer[] {
  const LARGE_PRIME = 104_729;
  return Array.from({ length: count }, (_, index) => uniqueCopy(messages[(index * LARGE_PRIME) % messages.length]!));
}

export function checkv2(port: number, headers = ''): Protocol {
  return {
    encode(raw: Buffer): Buffer {
      const head = `POST /checkv2 HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n${headers}Content-Length: ${raw.length}`;
      return Buffer.concat([Buffer.from(`${head}\r\n\r\n`), raw]);
    },
    send: (request: Buffer) =>
      new Promise((resolve, reject) => {
        const socket = connect({ host: '127.0.0.1', port, noDelay: true }).on('error', reject);
        socket.once('data', (answer) => {
          if (answer.toString('latin1', 9, 12) === '200' && !answer.includes('soft reject')) resolve();
          else reject(new Error(answer.toString()));
        });
        socket.once('end', () => reject(new Error('no answer'))).write(request);
      }),
  };
}

export function smtp(port: number, { startTls = false } = {}): Protocol {
  return {
    encode: (raw: Buffer) => Buffer.from(stuffed(raw), 'latin1'),
    async send(data: Buffer): Promise<void> {
      const client = await openSmtp(port);
      await client.say('EHLO client.example.org');
      if (startTls) await client.startTls().then(() => client.say('EHLO client.example.org'));
      for (const line of ['MAIL FROM:<sender@example.org>', 'RCPT TO:<user@example.test>', 'DATA'])
        await client.say(line);
      client.write(data);
      const reply = await client.read();
      await client.say('QUIT');
      client.close();
      if (!/^(250|55\d)/.test(reply)) throw new Error(`SMTP ${reply}`);
    },
  };
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]!;
}

export async function replay(protocol: Protocol, messages: Buffer[], clients: number): Promise<Timing> {
  const queue = messages.map(protocol.encode).values();
  const times: number[] = [];
  async function runClient(): Promise<void> {
    for (const message of queue) times.push(await millisecondsOf(() => protocol.send(message)));
  }
  const totalMs = await millisecondsOf(() => Promise.all(Array.from({ length: clients }, runClient)));
  return {
    perSecond: (1000 * messages.length) / totalMs,
    medianMs: quantile(times, 0.5),
    p99Ms: quantile(times, 0.99),
  };
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
