// The one way in which the page is built. A string always becomes text, never markup.

export type Child = Node | string | false | null | undefined | Child[];
type Listener = (event: never) => unknown;
type Attributes = Record<string, string | number | boolean | undefined | Listener>;

function nodesOf(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodesOf(child) : child || []));
}

/** An attribute named `onclick` and so on takes a listener. `style` is set as a property, which the CSP allows. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value as EventListener);
    else if (name === 'style') element.style.cssText = String(value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodesOf(children));
}

/** A double click counts once: its second half could land on the next message. */
export function button(label: Child, act: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const onclick = (event: MouseEvent): unknown => event.detail < 2 && act();
  return h('button', { type: 'button', onclick, ...attributes }, label);
}

export function select(
  name: string,
  label: string,
  choices: Record<string, string>,
  value?: string,
): HTMLSelectElement {
  const options = Object.entries(choices).map(([key, text]) =>
    h('option', { value: key, selected: key === value }, text),
  );
  return h('select', { name, 'aria-label': label }, options);
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return h('label', { class: 'field' }, h('span', {}, label), control);
}

export function emptyState(title: string, explanation: Child): HTMLElement {
  return h('div', { class: 'empty' }, h('p', { class: 'empty-title' }, title), h('p', {}, explanation));
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h('section', { class: 'card' }, h('h2', {}, title), children);
}

export function page(title: string, introduction: Child, ...children: Child[]): HTMLElement {
  return h('div', { class: 'page' }, h('h1', {}, title), h('p', { class: 'lead' }, introduction), children);
}

/** On a phone each row becomes a block, whose cells carry their column's name. */
export function table(headings: string[], rows: Child[][]): HTMLElement {
  const rowOf = (cells: Child[]): HTMLElement =>
    h(
      'tr',
      {},
      cells.map((cell, i) => h('td', { 'data-label': headings[i] }, h('div', {}, cell))),
    );
  const head = h(
    'tr',
    {},
    headings.map((text) => h('th', { scope: 'col' }, text)),
  );
  return h('table', {}, h('thead', {}, head), h('tbody', {}, rows.map(rowOf)));
}
