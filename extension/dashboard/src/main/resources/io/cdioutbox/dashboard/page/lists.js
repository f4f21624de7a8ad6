// What each list shows. list.js does the rest.
import {buttonsFor, buttonsForDead, buttonsForWaiting, retryFailedButton} from './actions.js';
import {get} from './api.js';
import {h} from './dom.js';
import {number, words} from './format.js';
import {allClear, badge, card, failure, name, none, note, nothing, stateBadge, table, time} from './parts.js';
import {link, showing} from './route.js';

const EVENT = ['Event', event => [
  h('a.beside', {href: showing(event.id)}, name(event.type), h('code.muted', event.id.slice(0, 8))),
  note(event.handler),
]];
const PLACE = ['Queue and key', event => [name(event.queue), h('small.clip', {title: event.key}, event.key)]];
const ERROR = ['Last error', failure, 'wide'];
const ATTEMPTS = ['Attempts', event => event.attempts > 0 ? number(event.attempts) : none(), 'number'];
const BUTTONS = ['', buttonsFor];
const FIRED = ['Fired', event => time(event.firedAt)];

export const BLOCKED_LANES = {
  path: 'blocked-lanes',
  title: 'Blocked lanes',
  text: 'A lane skips nothing: it waits until its first event succeeds or is set aside.',
  noun: 'blocked lane',
  filters: ['queue', 'key', 'handler', 'exception', 'sort'],
  buttons: retryFailedButton,
  columns: [EVENT, PLACE, ERROR, ['Behind it', lane => h('strong', number(lane.behind)), 'number'], ATTEMPTS,
    ['Next attempt', lane => [time(lane.dueAt), h('small', 'fired ', time(lane.firedAt))]], BUTTONS],
  empty: () => allClear('No lane is blocked', 'A lane appears here when the event at its head fails.'),
};

export const WAITING = {
  path: 'waiting',
  title: 'Waiting',
  text: 'Events that have yet to be delivered.',
  noun: 'event',
  filters: ['queue', 'state', 'key', 'handler', 'exception', 'since', 'before', 'sort'],
  buttons: buttonsForWaiting,
  columns: [EVENT, PLACE, ['State', event => [stateBadge(event.state), h('small', time(event.dueAt))]],
    ERROR, ATTEMPTS, FIRED, BUTTONS],
  empty: () => allClear('Nothing is waiting', 'Every event has been delivered or given up.'),
};

export const DEAD_LETTERS = {
  path: 'dead-letters',
  title: 'Dead letters',
  text: 'Events that were given up. They are kept until you replay or discard them.',
  noun: 'dead letter',
  filters: ['queue', 'reason', 'key', 'handler', 'exception', 'cause', 'since', 'before', 'sort'],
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
  uncounted: 'Delivered events', // The table may be far too large to count.
  start: {sort: 'NEWEST'},
  filters: ['queue', 'key', 'handler', 'since', 'before', 'sort'],
  buttons: () => [],
  columns: [EVENT, PLACE, ERROR, ATTEMPTS, FIRED, ['Delivered', event => time(event.deliveredAt)]],
  empty: () => nothing('No history', 'Delivered events are kept only with outbox.history.enabled=true.'),
};

async function causes(filter) {
  const {items, total} = await get('dead-letters/causes', filter);
  const only = ({queue, handler, reason, exception, cause}) =>
    ({...filter, queue, handler, reason, ...exception && {exception, cause}});
  return total > 0 && card('By cause', h('div.short', table([
    ['Cause', cause => h('a', {href: link('dead-letters', only(cause))},
      cause.exception ? failure(cause) : 'Set aside by an operator',
      cause.messagesVary && h('small', 'The others differ from this one in ids or numbers.')), 'wide'],
    ['Queue and handler', cause => [name(cause.queue), note(cause.handler)]],
    ['Reason', cause => badge(words(cause.reason), cause.exception ? 'bad' : 'plain')],
    ['Letters', cause => h('strong', number(cause.count)), 'number'],
    ['Latest', cause => time(cause.lastDeadAt)],
    ['', cause => h('div.buttons', buttonsForDead(only(cause), 'these'))],
  ], items)), total > items.length && h('small',
    `The ${number(items.length)} largest of ${number(total)} causes. Narrow the filter to see the others.`));
}
