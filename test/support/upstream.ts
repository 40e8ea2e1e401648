// An SMTP server that records exactly what it is sent, and can fail at any stage.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort, until } from './scratch.ts';

const EXTENSIONS = [
  'PIPELINING',
  'SIZE 104857600',
  '8BITMIME',
  'SMTPUTF8',
  'DSN',
  'XCLIENT NAME ADDR PROTO HELO REVERSE_NAME PORT LOGIN DESTADDR DESTPORT',
  'XFORWARD NAME ADDR PROTO HELO SOURCE PORT IDENT',
];

/**
 * `messages` grows with { sender, recipients, raw, wire, commands }, where `wire` is the data before dots are unstuffed
 * and `commands` is the connection's so far. Set `answer = (line) => …` to give another reply, 'close', 'silent', or
 * a promise of one; it is asked with 'CONNECT' for the greeting and '.' for the end of data.
 */
export async function startUpstream({ extensions = EXTENSIONS } = {}) {
  const port = await freePort();
  const sockets = new Set();
  const upstream = {
    port,
    address: `127.0.0.1:${port}`,
    messages: [],
    /** The commands of each connection. */
    connections: [],
    answer: (_line) => undefined,
    openConnections: () => sockets.size,
    dropConnections() {
      for (const socket of sockets) socket.destroy();
    },
    /** Waits for the message that contains `text`. */
    waitFor: (text) => until(() => upstream.messages.find(({ raw }) => raw.includes(text))),
    async stop() {
      upstream.dropConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  async function serve(socket) {
    const commands = [];
    upstream.connections.push(commands);
    let envelope = { sender: undefined, recipients: [] };
    let data: string[] | undefined;
    let unread = '';

    async function reply(line, usual) {
      const text = (await upstream.answer(line)) ?? usual;
      if (text === 'close') socket.destroy();
      else if (text !== 'silent') socket.write(`${text}\r\n`, 'latin1');
      return /^[23]/.test(text);
    }
    async function endData() {
      const wire = data.join('');
      const raw = Buffer.from(wire.replace(/(^|\r\n)\./g, '$1'), 'latin1');
      const message = { ...envelope, raw, wire, commands: [...commands] };
      data = undefined;
      envelope = { sender: undefined, recipients: [] };
      if (await reply('.', `250 2.0.0 Ok: queued as Q${upstream.messages.length + 1}`)) upstream.messages.push(message);
    }
    async function command(line) {
      commands.push(line);
      const verb = line.split(' ')[0].toUpperCase();
      const address = /<(.*?)>( |$)/.exec(line)?.[1];
      if (verb === 'EHLO') {
        await reply(line, `${['upstream.test', ...extensions].map((text) => `250-${text}\r\n`).join('')}250 HELP`);
      } else if (verb === 'XCLIENT') await reply(line, '220 upstream.test ESMTP');
      else if (verb === 'MAIL') {
        if (await reply(line, '250 2.1.0 Ok')) envelope = { sender: address, recipients: [] };
      } else if (verb === 'RCPT') {
        const usual = envelope.sender === undefined ? '503 5.5.1 Error: need MAIL command' : '250 2.1.5 Ok';
        if (await reply(line, usual)) envelope.recipients.push(address);
      } else if (verb === 'DATA') {
        const usual = envelope.recipients.length > 0 ? '354 Go ahead' : '554 5.5.1 Error: no valid recipients';
        if (await reply(line, usual)) data = [];
      } else if (verb === 'QUIT') socket.end('221 2.0.0 Bye\r\n');
      else if (verb !== 'PROXY') {
        if (verb === 'RSET') envelope = { sender: undefined, recipients: [] };
        await reply(line, '250 2.0.0 Ok');
      }
    }

    await reply('CONNECT', '220 upstream.test ESMTP');
    for await (const chunk of socket.setEncoding('latin1')) {
      const lines = (unread + chunk).split('\r\n');
      unread = lines.pop();
      for (const line of lines) {
        if (!data) await command(line);
        else if (line === '.') await endData();
        else data.push(`${line}\r\n`);
      }
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    serve(socket).catch(() => socket.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return upstream;
}
