// Slows down the guessing of passwords.
import { LRUCache } from 'lru-cache';
import { isLoopbackHost } from '../config/endpoint.ts';
import { subscriberOf } from './networks.ts';

const MAX_WRONG_GUESSES = 10;
const MAX_CLIENTS = 10_000;
export const GUESS_WINDOW_SECONDS = 60;

/** One machine has all of loopback. A Unix socket's client has no address. */
function machineOf(address: string | undefined): string {
  return !address || isLoopbackHost(address) ? 'local' : subscriberOf(address);
}

export class Guesses {
  private readonly wrong = new LRUCache<string, number>({
    max: MAX_CLIENTS,
    ttl: GUESS_WINDOW_SECONDS * 1000,
    noUpdateTTL: true,
  });

  /** While this holds, refuse even the right password, or the guessing could go on. */
  areUsedUp(address: string | undefined): boolean {
    return this.wrong.size > 0 && (this.wrong.get(machineOf(address)) ?? 0) >= MAX_WRONG_GUESSES;
  }

  noteWrong(address: string | undefined): void {
    const machine = machineOf(address);
    this.wrong.set(machine, (this.wrong.get(machine) ?? 0) + 1);
  }
}
