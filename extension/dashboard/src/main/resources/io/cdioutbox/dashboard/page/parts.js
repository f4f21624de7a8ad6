// The pieces that the pages share.
import {h} from './dom.js';
import {relative, shortName, timestamp, words} from './format.js';

const STATE_TONES = {READY: 'accent', RETRYING: 'warn', ORPHANED: 'odd', DEAD: 'bad', DELIVERED: 'good'};

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, text);
export const stateBadge = state => badge(words(state), STATE_TONES[state]);
export const name = text => h('span.clip', {title: text}, shortName(text));
export const note = text => h('small.clip', {title: text}, shortName(text));
export const time = at => at && h('time', {datetime: at, title: timestamp(at)}, relative(at));
export const none = () => h('span.zero', '–');

export const heading = (title, text, ...buttons) =>
  h('header', h('div', h('h1', title), h('p.muted', text)), h('div.buttons', buttons));

export const card = (title, body, beside) => h('section.card', h('header', h('h2', title), beside), body);

export const failure = ({exception, message, rootCause}) => exception
  ? [name(exception), h('small.clip', {title: message}, message), rootCause && note(rootCause)]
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
  items.map(item => h('tr', columns.map(([, cell, kind = '']) => h(`td.${kind}`, cell(item)))));

export const loading = () => h('div.notice', h('p', 'Loading…'));
export const allClear = (title, text) => notice('good', '✓', title, text);
export const nothing = (title, text, action) => notice('plain', '∅', title, text, action);
export const problem = (error, retry) => notice('bad', '!', 'This could not be loaded', error.message,
  h('button', {click: retry}, 'Try again'));

const notice = (tone, sign, title, text, action) =>
  h('div.notice', h(`span.badge.sign.${tone}`, {'aria-hidden': 'true'}, sign), h('h3', title), h('p', text), action);
