import type { ListEntry } from '../../store/lists.ts';
import type { Session } from '../auth.ts';
import type { ListsAnswer } from '../routes/lists.ts';
import { get, post, queryString, request } from './api.ts';
import { button, type Child, card, emptyState, field, fill, h, page, select, table } from './dom.ts';
import { shortTime, untrusted } from './format.ts';
import { explain, notify } from './notices.ts';

const NAMES = { allow: 'Allow', block: 'Block' };
const MAX_SHOWN = 500;

export function listsView({ mailbox }: Session): HTMLElement {
  let answer: ListsAnswer = { items: [] };
  const body = h('div');
  const problem = h('p', { class: 'problem-text', role: 'alert' });
  const filter = h('input', {
    type: 'search',
    placeholder: 'Filter',
    'aria-label': 'Filter the entries',
    oninput: show,
  });
  const pattern = h('input', {
    name: 'pattern',
    required: true,
    placeholder: 'news@example.com or example.com',
    autocapitalize: 'none',
  });
  const form = h(
    'form',
    { class: 'inline-form', onsubmit: add },
    field('List', select('list', 'List', NAMES)),
    field('Sender', pattern),
    !mailbox &&
      field('Only for this recipient', h('input', { name: 'owner', placeholder: 'Everyone', autocapitalize: 'none' })),
    h('button', { class: 'primary' }, 'Add'),
  );

  async function load(): Promise<void> {
    answer = await get<ListsAnswer>('lists');
    show();
  }

  async function add(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      await post('lists', Object.fromEntries(new FormData(form)));
    } catch (error) {
      return fill(problem, explain(error));
    }
    fill(problem);
    pattern.value = '';
    await load();
  }

  async function remove({ pattern, owner }: ListEntry): Promise<void> {
    await request('DELETE', `lists${queryString({ pattern, owner })}`);
    notify(`Removed ${pattern}.`);
    await load();
  }

  /** An entry without a time stands in the configuration file. */
  function rowOf(entry: ListEntry): Child[] {
    const { list, pattern, owner, time } = entry;
    return [
      h('span', { class: `badge ${list === 'allow' ? 'deliver' : 'reject'}` }, NAMES[list]),
      untrusted(pattern),
      ...(mailbox ? [] : [untrusted(owner || 'Everyone')]),
      time ? shortTime(time) : h('span', { class: 'muted' }, 'In the configuration file'),
      time > 0 && button('Remove', () => remove(entry), { 'aria-label': `Remove ${pattern}` }),
    ];
  }

  function show(): void {
    const configured = (['allow', 'block'] as const).flatMap((list) =>
      (answer.configured?.[list] ?? []).map((pattern) => ({ list, pattern, owner: '', time: 0 })),
    );
    const all = [...answer.items, ...configured];
    const found = all.filter(({ pattern, owner }) => `${pattern} ${owner}`.includes(filter.value.trim().toLowerCase()));
    filter.hidden = all.length < 10 && !filter.value;
    const headings = ['List', 'Sender', ...(mailbox ? [] : ['For']), 'Added', 'Actions'];
    fill(
      body,
      found.length > 0
        ? table(headings, found.slice(0, MAX_SHOWN).map(rowOf))
        : emptyState('No entries', 'Add an address or a domain above.'),
      found.length > MAX_SHOWN &&
        h('p', { class: 'hint' }, `The first ${MAX_SHOWN} are shown. Filter them to see the others.`),
    );
  }

  void load();
  const introduction =
    'Mail from a blocked sender is never delivered. Mail from an allowed one is delivered when it proves where it comes from. A domain covers its subdomains.';
  return page(
    mailbox ? 'Your allow and block lists' : 'Allow and block lists',
    introduction,
    card('Add a sender', form, problem),
    card('Entries', filter, body),
  );
}
