import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type Log = Logger;

/** JSON lines on standard error. */
export function createLog(level: string): Log {
  const stream = destination({ fd: 2, sync: true, maxLength: 1 << 20 });
  // A full disk or a closed pipe must not stop mail.
  stream.on('error', () => {});
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, timestamp: stdTimeFunctions.isoTime, formatters }, stream);
}
