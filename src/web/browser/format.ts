import type { Action } from '../../config/thresholds.ts';
import { h } from './dom.ts';

export const ACTION_NAMES: Record<Action, string> = {
  deliver: 'Delivered',
  tag: 'Tagged',
  quarantine: 'Held',
  reject: 'Rejected',
};
export const ACTIONS = Object.keys(ACTION_NAMES) as Action[];

export function actionBadge(action: Action): HTMLElement {
  return h('span', { class: `badge ${action}` }, ACTION_NAMES[action]);
}

/** Text from mail, with the characters that could reverse it, as in a file's name, made visible. */
export function untrusted(text: string): HTMLElement {
  return h('bdi', {}, text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '\ufffd'));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? '' : '.');
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Rounded down, so that only a certainty shows 100%. */
export function formatProbability(probability: number): string {
  return `${(Math.floor(probability * 10_000 + 1e-9) / 100).toFixed(probability === 1 ? 0 : 2)}%`;
}

export function formatShare(share: number): string {
  return `${Number((100 * share).toPrecision(3))}%`;
}

export function formatSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function longTime(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

export function shortTime(time: number): HTMLElement {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ day: 'numeric', month: 'short' } as const);
  const text = date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' });
  return h('time', { datetime: date.toISOString(), title: longTime(time) }, text);
}

export function subjectOf({ subject }: { subject: string }): HTMLElement {
  return untrusted(subject.trim() || '(no subject)');
}

export function decisionLink(id: string, label: HTMLElement | string = id): HTMLElement {
  return h('a', { href: `#/history?q=${encodeURIComponent(id)}` }, label);
}
