import type { Facts } from './facts.ts';

/** A named piece of evidence that means the same in any language and on any server. */
export interface Signal {
  id: string;
  /** Its weight in log-odds before training. Training moves it, but never past zero. */
  prior: number;
  /** A sentence for the administrator when the evidence is there. */
  find(facts: Facts): string | false | undefined;
}

/** A signal or theme that a message has. */
export interface Finding {
  id: string;
  text: string;
  /** What its weight is multiplied by. */
  strength: number;
  words?: string[];
}

export function signal(id: string, prior: number, find: Signal['find']): Signal {
  return { id, prior, find };
}

/** Text from the message, kept short enough for a sentence. */
export function quote(text: string): string {
  return `"${text.length > 60 ? `${[...text.slice(0, 61)].slice(0, -1).join('')}…` : text}"`;
}
