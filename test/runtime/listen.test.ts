import { createServer } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../../src/runtime/listen.ts';

it('a listener logs a failure to accept a connection, and goes on', async () => {
  const server = createServer();
  onTestFinished(() => server.close());
  const log = { error: vi.fn() };
  await listen(server, { host: '127.0.0.1', port: 0 }, 'http.listen', log);
  server.emit('error', new Error('accept ENFILE'));
  expect(log.error).toHaveBeenCalledWith({ listener: 'http.listen', cause: 'accept ENFILE' }, expect.any(String));
  expect(server.listening).toBe(true);
});
