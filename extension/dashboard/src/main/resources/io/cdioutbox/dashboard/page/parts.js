// The pieces that the pages share.
import {toast} from './dialogs.js';
import {h} from './dom.js';
import {relative, shortName, timestamp} from './format.js';

export const HISTORY_IS_OFF = 'History is off: delivered events are kept only with outbox.history.enabled=true.';

/** The keys of the buttons whose work has not ended. A button may be drawn again meanwhile. */
const busy = new Set();

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, text);
export const name = text => h('span.clip', {title: text}, shortName(text));
export const time = at => at && h('time', {datetime: at, title: timestamp(at)}, relative(at));
export const none = () => h('span.zero', '–');

/** A button that shows that its work is under way, and takes no click until that has ended. */
export function button(label, key, work, kind = '') {
  const mark = isBusy => {
    busy[isBusy ? 'add' : 'delete'](key);
    document.querySelectorAll(`button[data-key="${CSS.escape(key)}"]`).forEach(same => same.ariaBusy = String(isBusy));
  };
  const click = async () => {
    if (!busy.has(key)) {
      mark(true);
      await work().catch(error => toast(error.message, 'bad'));
      mark(false);
    }
  };
  return h(`button.${kind}`, {click, 'data-key': key, 'aria-busy': String(busy.has(key))}, label);
}

export const heading = (title, text, ...buttons) =>
  h('header', h('div', h('h1', title), h('p.muted', text)), h('div.buttons', buttons));

export const card = (title, body, beside) => h('section.card', h('header', h('h2', title), beside), body);

/** The root cause keeps its package, which a filter needs. */
export const failure = ({exception, message, rootCause}) => exception
  ? [name(exception), h('small.clip', {title: message}, message),
    rootCause && h('small.clip.root', {title: rootCause}, `Caused by ${rootCause}`)]
  : none();

/** Pairs of a label and a value. Those without a value are left out. */
export const facts = pairs => h('dl.facts', pairs
  .filter(([, value]) => value !== undefined)
  .map(([label, value]) => [h('dt', label), h('dd', value)]));

/** Each column is [title, the cell of an item, a class]. */
export const table = (columns, items) => h('div.scroll', h('table',
  h('thead', h('tr', columns.map(([title, , kind = '']) => h(`th.${kind}`, {scope: 'col'}, title)))),
  h('tbody', rows(columns, items))));

export const rows = (columns, items) =>
  items.map(item => h('tr', columns.map(([title, cell, kind = '']) =>
    h(`td.${kind}`, {'data-label': title || null}, cell(item)))));

export const loading = () => h('div.notice', h('p', 'Loading…'));
export const allClear = (title, text) => notice('good', '✓', title, text);
export const nothing = (title, text, action) => notice('plain', '∅', title, text, action);
export const problem = (error, retry) => notice('bad', '!', 'This could not be loaded', error.message,
  button('Try again', 'try again', retry));

const notice = (tone, sign, title, text, action) =>
  h('div.notice', h(`span.badge.sign.${tone}`, {'aria-hidden': 'true'}, sign), h('h3', title), h('p', text), action);
