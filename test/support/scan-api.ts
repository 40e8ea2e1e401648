import { request } from 'node:http';

/** Posts to the scan API on a port or a Unix socket. `body` may be an array of chunks, which go without a length. */
export function post(target, path, body, headers = {}, options = {}) {
  const where = typeof target === 'number' ? { host: '127.0.0.1', port: target } : { socketPath: target };
  return new Promise((resolve, reject) => {
    const sending = request({ ...where, method: 'POST', path, headers, ...options }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, ...JSON.parse(text) });
    }).on('error', reject);
    if (Array.isArray(body)) for (const chunk of body) sending.write(chunk);
    sending.end(Array.isArray(body) ? undefined : body);
  });
}
