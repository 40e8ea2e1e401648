import type { FeedbackEntry } from '../../store/feedback.ts';
import { post } from './api.ts';
import { button, type Child, card, emptyState, fill, h, page, table } from './dom.ts';
import { shortTime, subjectOf, untrusted } from './format.ts';
import { notify } from './notices.ts';
import { Results } from './search.ts';

export function feedbackView(): HTMLElement {
  const waiting = section(
    'true',
    'Nothing is waiting',
    'When recipients release mail, confirm it or move it to Junk, it appears here.',
  );
  const all = section('false', 'Nothing has been learned yet', 'Releasing and confirming mail teaches Postern.');

  async function settle(action: 'approve' | 'undo', { id }: FeedbackEntry): Promise<void> {
    await post('feedback/actions', { action, ids: [id] });
    notify(action === 'approve' ? 'Approved. It now counts for everyone.' : 'Undone.');
    await Promise.all([waiting.results.search(), all.results.search()]);
  }

  function rowOf(entry: FeedbackEntry): Child[] {
    const { time, label, from, recipient, source } = entry;
    return [
      shortTime(time),
      h('span', { class: `badge ${label === 'spam' ? 'reject' : 'deliver'}` }, label === 'spam' ? 'Spam' : 'Good'),
      [h('div', {}, subjectOf(entry)), h('span', { class: 'muted' }, untrusted(from))],
      [h('div', {}, untrusted(recipient ?? 'Everyone')), h('span', { class: 'muted' }, untrusted(source))],
      h(
        'div',
        { class: 'buttons' },
        recipient && button('Approve', () => settle('approve', entry)),
        button('Undo', () => settle('undo', entry)),
      ),
    ];
  }

  function section(
    pending: string,
    title: string,
    hint: string,
  ): { body: HTMLElement; results: Results<FeedbackEntry> } {
    const body = h('div');
    const results: Results<FeedbackEntry> = new Results('feedback', () => {
      const { items, problem } = results;
      const nothing = problem ? emptyState('It cannot be listed', problem) : emptyState(title, hint);
      fill(
        body,
        items.length > 0 ? table(['When', 'Label', 'Message', 'Counts for', 'Actions'], items.map(rowOf)) : nothing,
        results.moreButton(),
      );
    });
    void results.search({ pending, limit: 25 });
    return { body, results };
  }

  const introduction =
    "What Postern has been taught. A recipient's feedback affects only their own mail until you approve it.";
  return page('Feedback', introduction, card('Waiting for approval', waiting.body), card('All feedback', all.body));
}
