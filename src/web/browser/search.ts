// A search form and its results, a page at a time.
import type { Page } from '../../store/search/terms.ts';
import { debounced, get, latestOnly, type Query, queryString } from './api.ts';
import { button, type Child, field, h } from './dom.ts';
import { explain } from './notices.ts';

export class Results<Item, Answer extends Page<Item> = Page<Item>> {
  items: Item[] = [];
  /** The first page of the current search. */
  first?: Answer;
  problem?: string;
  private next?: string;
  private query: Query = {};
  private readonly latest = latestOnly();
  private readonly path: string;
  private readonly show: (added: Item[]) => void;

  constructor(path: string, show: (added: Item[]) => void) {
    this.path = path;
    this.show = show;
  }

  get hasMore(): boolean {
    return this.next !== undefined;
  }

  async search(query: Query = this.query): Promise<void> {
    this.query = query;
    try {
      const answer = await this.latest(this.read(query));
      if (!answer) return;
      Object.assign(this, { first: answer, items: answer.items, next: answer.next, problem: undefined });
    } catch (error) {
      Object.assign(this, { first: undefined, items: [], next: undefined, problem: explain(error) });
    }
    this.show(this.items);
  }

  async loadMore(): Promise<void> {
    const { first, next } = this;
    if (next === undefined) return;
    const answer = await this.read(this.query, next);
    if (this.first !== first || this.next !== next) return;
    this.items = [...this.items, ...answer.items];
    this.next = answer.next;
    this.show(answer.items);
  }

  /** Passes over empty pages, until the person searches for something else. */
  private async read(query: Query, after?: string): Promise<Answer> {
    const answer = await get<Answer>(this.path, { ...query, after });
    const goesOn = answer.items.length === 0 && answer.next !== undefined && query === this.query;
    return goesOn ? this.read(query, answer.next) : answer;
  }

  moreButton(): Child {
    return (
      this.hasMore &&
      h(
        'div',
        { class: 'more' },
        button('Show more', () => this.loadMore()),
      )
    );
  }
}

function routeQuery(): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(location.hash.split('?')[1]));
}

/** A day is the viewer's own, which need not be the server's. */
function toApiQuery({ since, until, minPercent, maxPercent, ...rest }: Record<string, string>): Query {
  return {
    ...rest,
    since: since && new Date(`${since}T00:00`).toISOString(),
    until: until && new Date(`${until}T24:00`).toISOString(),
    minProbability: minPercent && Number(minPercent) / 100,
    maxProbability: maxPercent && Number(maxPercent) / 100,
  };
}

export function percentField(name: 'minPercent' | 'maxPercent', label: string): HTMLElement {
  return field(label, h('input', { type: 'number', name, min: 0, max: 100, step: 'any' }));
}

/** Searches at once and as the person types, and keeps the search in the address so that it survives a reload. */
export function searchForm(
  placeholder: string,
  filters: HTMLElement[],
  search: (query: Query) => unknown,
): HTMLElement {
  const dateField = (name: string, label: string): HTMLElement =>
    field(label, h('input', { type: 'date', name, max: '9999-12-31' }));
  const panel = h(
    'div',
    { class: 'filters', hidden: true },
    dateField('since', 'From day'),
    dateField('until', 'To day'),
    filters,
  );
  const toggle = button('Filters', () => showFilters(Boolean(panel.hidden)));
  const box = h('input', {
    type: 'search',
    name: 'q',
    placeholder,
    'aria-label': 'Search',
    autocomplete: 'off',
    maxlength: 500,
  });
  const form = h('form', { class: 'search', role: 'search' }, h('div', { class: 'search-line' }, box, toggle), panel);
  const route = location.hash.split('?')[0] || '#/held';

  function showFilters(isShown: boolean): void {
    panel.hidden = !isShown;
    toggle.setAttribute('aria-expanded', String(isShown));
  }

  function run(): void {
    const values = Object.fromEntries(new FormData(form)) as Record<string, string>;
    if (form.isConnected) history.replaceState(null, '', route + queryString(values));
    search(toApiQuery(values));
  }

  const given = routeQuery();
  for (const control of form.querySelectorAll<HTMLInputElement>('[name]'))
    control.value = given[control.name] ?? control.value;
  showFilters(Object.keys(given).some((name) => name !== 'q'));
  const runSoon = debounced(run);
  form.addEventListener('input', runSoon);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    runSoon();
  });
  run();
  return form;
}
