// What one message costs in time, with one client.
import { readFileSync } from 'node:fs';
import { dkimSigner, startDns } from '../../test/support/dns.ts';
import { startRedis } from '../../test/support/redis.ts';
import { checkv2, draw, millisecondsOf, type Protocol, quantile, replay, smtp, uniqueCopy } from './load.ts';
import { htmlOfSize } from './mail.ts';
import { type Bench, figure, printHeading, printRow } from './report.ts';

const SAMPLES = 400;
const WARM_UP = 2000;

type Prepare = (messages: Buffer[]) => Promise<Buffer[]>;

async function medianOf(
  { rig, sets }: Bench,
  protocol: Protocol,
  messages = sets[0]!.all,
  prepare?: Prepare,
): Promise<number> {
  const drawn = (count: number): Buffer[] | Promise<Buffer[]> =>
    prepare?.(draw(messages, count)) ?? draw(messages, count);
  await replay(protocol, await drawn(WARM_UP), 16);
  await rig.settle();
  return (await replay(protocol, await drawn(SAMPLES), 1)).medianMs;
}

export async function addedTime(bench: Bench): Promise<void> {
  const { rig } = bench;
  // Good mail, since only that goes the whole way on every path.
  const through = (protocol: Protocol): Promise<number> => medianOf(bench, protocol, bench.sets[0]!.ham);
  const alone = await through(smtp(rig.ports.plain));
  const row = async (name: string, protocol: Protocol): Promise<void> => {
    const total = await through(protocol);
    printRow(name, figure(total), (total - alone).toFixed(1));
  };
  printHeading('One client, median', 'Session, ms', 'Added, ms');
  printRow('Postfix alone', figure(alone), '');
  await row('Rspamd milter', smtp(rig.ports.rspamd));
  await rig.withPostern({}, async ({ ports }) => {
    await row('Postern milter', smtp(rig.ports.postern));
    await row('Postern proxy', smtp(ports.smtp));
    await row('Postern proxy, with STARTTLS', smtp(ports.smtp, { startTls: true }));
  });
  await rig.withPostern({ milter: { listen: rig.milterSocket } }, () =>
    row('Postern milter, Unix socket', smtp(rig.ports.posternSocket)),
  );
}

export async function scanTimes(bench: Bench): Promise<void> {
  const { rig } = bench;
  const set = bench.sets[0]!;
  printHeading('One scan over HTTP, median', 'ms');
  printRow('Rspamd', figure(await medianOf(bench, checkv2(rig.rspamd.scanPort))));
  const redis = await startRedis(['save ""']);
  for (const [name, settings] of Object.entries({ 'in the process': {}, Redis: { redis: { url: redis.url } } })) {
    await rig.withPostern(settings, async ({ ports }) => {
      const api = checkv2(ports.scanApi);
      const sendOnce: Prepare = (messages) => replay(api, messages, 16).then(() => messages);
      printRow(`Cache miss, ${name}`, figure(await medianOf(bench, api)));
      printRow(`Cache hit, ${name}`, figure(await medianOf(bench, api, set.all, sendOnce)));
    });
  }
  await redis.stop();

  const signer = dkimSigner('example.org');
  const dns = await startDns({ ...signer.records, 'example.org': { TXT: ['v=spf1 ip4:192.0.2.1 -all'] } });
  await rig.withPostern({ dns: { servers: [dns.address] } }, async ({ ports }) => {
    const api = checkv2(ports.scanApi, 'IP: 192.0.2.1\r\nFrom: sender@example.org\r\n');
    const sign: Prepare = (messages) => Promise.all(messages.map((raw) => signer.sign(raw)));
    printRow('DKIM-signed, with a loopback DNS server', figure(await medianOf(bench, api, set.all, sign)));
  });
  await dns.stop();

  await rig.withPostern({}, async ({ ports, logFile }) => {
    await replay(checkv2(ports.scanApi), set.spam, 1);
    const hits = readFileSync(logFile, 'utf8').split('"cached":true').length - 1;
    console.log(`\nCache hits on the spam of ${set.name}, each sent once as it is: ${hits} of ${set.spam.length}.`);
  });
}

export async function largeMail(bench: Bench): Promise<void> {
  const set = bench.sets[0]!;
  await bench.rig.withPostern({}, async ({ ports }) => {
    const api = checkv2(ports.scanApi);
    await replay(api, draw(set.all, WARM_UP), 16);
    printHeading('HTML message, one scan over HTTP', 'Rspamd, ms', 'Postern, ms');
    for (const kilobytes of [15, 150, 1500, 15_000]) {
      const messages = Array.from({ length: 7 }, (_, index) =>
        uniqueCopy(htmlOfSize(set, kilobytes * 1024, index * 300)),
      );
      const timeOf = async (protocol: Protocol): Promise<string> =>
        figure((await replay(protocol, messages, 1)).medianMs);
      printRow(`${figure(kilobytes)} KB`, await timeOf(checkv2(bench.rig.rspamd.scanPort)), await timeOf(api));
    }

    printHeading('Small mail beside a stream of 25 MB messages', 'Median, ms', 'p99, ms');
    const large = uniqueCopy(htmlOfSize(set, 25 << 20));
    for (const [name, protocol] of Object.entries({
      HTTP: api,
      Milter: smtp(bench.rig.ports.postern),
      Proxy: smtp(ports.smtp),
    })) {
      const small = draw(set.all, WARM_UP).map(protocol.encode);
      await replay(protocol, draw(set.all, WARM_UP), 16);
      await bench.rig.settle();
      const encoded = protocol.encode(large);
      let isSending = true;
      const stream = (async () => {
        for (let sent = 0; sent < 8; sent++) await protocol.send(encoded);
        isSending = false;
      })();
      const times: number[] = [];
      while (isSending) times.push(await millisecondsOf(() => protocol.send(small[times.length % small.length]!)));
      await stream;
      printRow(name, figure(quantile(times, 0.5)), figure(quantile(times, 0.99)));
    }
  });
}
