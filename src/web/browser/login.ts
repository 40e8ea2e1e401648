import type { Session } from '../auth.ts';
import { post } from './api.ts';
import { button, type Child, fill, h } from './dom.ts';
import { explain } from './notices.ts';

const howToLogIn = (): Child => [
  h('p', {}, 'To review your own mail, follow the link in your latest digest.'),
  h('p', {}, 'An administrator gets a link on the server, with:'),
  h('pre', { class: 'command' }, 'postern login'),
];

function panel(title: string, ...content: Child[]): HTMLElement {
  const logo = h('img', { src: 'assets/icon.svg', alt: '', width: 48, height: 48 });
  return h('main', { class: 'login' }, h('div', { class: 'card' }, logo, h('h1', {}, title), content));
}

export function loggedOutView(problem?: string): HTMLElement {
  return panel('Log in to Postern', problem && h('p', { class: 'problem-text', role: 'alert' }, problem), howToLogIn());
}

/** It takes a click, so that a scanner which opens the link, scripts and all, uses nothing up. */
export function linkView(link: string, enter: (session: Session) => void): HTMLElement {
  const isRecipient = link.includes('.');
  const outcome = h('div');
  async function logIn(): Promise<void> {
    try {
      enter(await post<Session>('session', { link }));
    } catch (error) {
      fill(outcome, h('p', { class: 'problem-text', role: 'alert' }, explain(error)), howToLogIn());
    }
  }
  return panel(
    isRecipient ? 'Your held mail' : 'Log in to Postern',
    h(
      'p',
      {},
      isRecipient
        ? 'See what was held as spam, and release what you want.'
        : 'This link logs you in as an administrator. It works once.',
    ),
    button(isRecipient ? 'Show my mail' : 'Log in', logIn, { class: 'primary', autofocus: true }),
    outcome,
  );
}
