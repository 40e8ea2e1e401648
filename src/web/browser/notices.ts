import { button, type Child, h } from './dom.ts';
import { sentence } from './format.ts';

const SHOWN_MS = 5000;
const MAX_SHOWN = 3;

/** A problem stays until it is dismissed. */
export function notify(text: string, isProblem = false): void {
  const area = document.getElementById('notices')!;
  const dismiss = button('×', () => notice.remove(), { class: 'quiet', 'aria-label': 'Dismiss' });
  const notice = h('div', { class: isProblem ? 'notice problem' : 'notice' }, h('span', {}, text), dismiss);
  area.append(notice);
  if (area.children.length > MAX_SHOWN) area.firstElementChild!.remove();
  if (!isProblem) setTimeout(() => notice.remove(), SHOWN_MS);
}

export function explain(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}

/** Resolves to whether the action, if there is one, was chosen. Enter chooses it, and Escape does not. */
export function ask(title: string, content: Child, action?: string): Promise<boolean> {
  return new Promise((resolve) => {
    const onclose = (): void => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
    const choices = [
      button(action ? 'Cancel' : 'Close', () => dialog.close()),
      action && button(action, () => dialog.close('yes'), { class: 'primary', autofocus: true }),
    ];
    const dialog: HTMLDialogElement = h(
      'dialog',
      { 'aria-label': title, onclose },
      h('h2', {}, title),
      content,
      h('div', { class: 'buttons' }, choices),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
