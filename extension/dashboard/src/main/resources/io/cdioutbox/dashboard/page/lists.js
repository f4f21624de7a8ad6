// What each list shows. list.js does the rest.
import {buttonsForCause, buttonsForDead, buttonsForWaiting, retryFailedButton} from './actions.js';
import {get} from './api.js';
import {ATTEMPTS, BUTTONS, ERROR, EVENT, FIRED, PLACE, STATE} from './columns.js';
import {h} from './dom.js';
import {number, shortHandler, words} from './format.js';
import {live} from './live.js';
import {allClear, badge, failure, HISTORY_IS_OFF, name, nothing, table, time} from './parts.js';
import {link} from './route.js';

const noMatch = () => 'Case counts in a filter, and the class of a root cause needs its package.';
const withoutHistory = () => live.overview?.keepsHistory === false && HISTORY_IS_OFF;

export const BLOCKED_LANES = {
  path: 'blocked-lanes',
  title: 'Blocked lanes',
  text: 'A lane skips nothing: it waits until its first event succeeds or is set aside.',
  noun: 'blocked lane',
  filters: ['queue', 'key', 'handler', 'error', 'exception', 'sort'],
  noMatch,
  buttons: retryFailedButton,
  columns: [EVENT, PLACE, STATE, ERROR, ['Behind it', lane => h('strong', number(lane.behind)), 'number'], ATTEMPTS,
    BUTTONS],
  empty: () => allClear('No lane is blocked', 'A lane appears here when the event at its head fails.'),
};

export const WAITING = {
  path: 'waiting',
  title: 'Waiting',
  text: 'Events that have yet to be delivered.',
  noun: 'event',
  filters: ['queue', 'state', 'key', 'handler', 'error', 'exception', 'since', 'before', 'sort'],
  noMatch,
  buttons: buttonsForWaiting,
  columns: [EVENT, PLACE, STATE, ERROR, ATTEMPTS, FIRED, BUTTONS],
  empty: () => allClear('Nothing is waiting', 'Every event has been delivered or given up.'),
};

export const DEAD_LETTERS = {
  path: 'dead-letters',
  title: 'Dead letters',
  text: 'Events that were given up. They are kept until you replay or discard them.',
  noun: 'dead letter',
  filters: ['queue', 'reason', 'key', 'handler', 'error', 'exception', 'cause', 'since', 'before', 'sort'],
  noMatch,
  buttons: buttonsForDead,
  columns: [EVENT, PLACE, ERROR, ATTEMPTS,
    ['Given up', letter => [time(letter.deadAt), h('small', words(letter.reason))]], BUTTONS],
  summary: causes,
  empty: () => allClear('No dead letters', 'An event appears here when it is given up or set aside.'),
};

export const HISTORY = {
  path: 'history',
  title: 'History',
  text: 'Events that were delivered.',
  note: withoutHistory,
  uncounted: 'Delivered events', // The table may be far too large to count.
  start: {sort: 'NEWEST'},
  filters: ['queue', 'key', 'handler', 'error', 'since', 'before', 'sort'],
  noMatch: () => withoutHistory() || noMatch(),
  buttons: () => [],
  columns: [EVENT, PLACE, ERROR, ATTEMPTS, FIRED, ['Delivered', event => time(event.deliveredAt)]],
  empty: () => nothing('No history', withoutHistory() || 'An event appears here when it has been delivered.'),
};

async function causes(filter) {
  const {items, total} = await get('dead-letters/causes', filter);
  const only = ({queue, handler, reason, exception, cause}) =>
    ({...filter, queue, handler, reason, ...exception && {exception, cause}});
  const header = h('header', h('h2', 'By cause'), total > items.length && h('small',
    `The ${number(items.length)} largest of ${number(total)} causes. Narrow the filter to see the others.`));
  return total > 0 && [header, h('div.short', table([
    ['Cause', cause => h('a', {href: link('dead-letters', only(cause))},
      cause.exception ? failure(cause) : 'Set aside by an operator',
      cause.messagesVary && h('small', 'The others differ from this one in ids or numbers.')), 'wide'],
    ['Queue and handler', cause =>
      [name(cause.queue), h('small.clip', {title: cause.handler}, shortHandler(cause.handler))], 'text'],
    ['Reason', cause => badge(words(cause.reason), cause.exception ? 'bad' : 'plain')],
    ['Letters', cause => h('strong', number(cause.count)), 'number'],
    ['Latest', cause => time(cause.lastDeadAt)],
    ['', cause => h('div.buttons', buttonsForCause(only(cause))), 'actions'],
  ], items))];
}
