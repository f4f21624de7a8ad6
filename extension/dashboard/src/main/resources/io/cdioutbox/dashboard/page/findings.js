// What the figures say an operator should look at, worst first.
import {h} from './dom.js';
import {duration, plural, relative, shortName, words} from './format.js';
import {allClear} from './parts.js';
import {link} from './route.js';

const SLOW = 5 * 60_000;
const COUNTED_BY_QUEUE = ['BLOCKED_LANES', 'ORPHANS', 'DEAD_LETTERS'];
const NAMES = {STUCK_HANDLERS: 'Handlers'};
const FAILING_CALLS = /The brake slows .*? calls fail\.|Calls fail in .*? for one event\./g;
const STALL_REMEDY = 'Resume a queue that is paused or held, or end what it waits for: a lock, a full disk, an'
  + ' exhausted connection pool or a call that hangs. Delivery then goes on by itself.';
const HEALTH_TONES = {UP: 'good', UNKNOWN: 'plain', DEGRADED: 'warn', DOWN: 'bad'};

const CHECKS = [
  queue => queue.blockedLanes > 0 && ['bad', plural(queue.blockedLanes, 'blocked lane'),
    'Later events wait for one that keeps failing.', 'blocked-lanes'],
  queue => queue.orphaned > 0 && ['odd', plural(queue.orphaned, 'orphan'),
    'No live node has their handler. Was it renamed?', 'waiting', {state: 'ORPHANED'}],
  queue => queue.dead > 0 && ['bad', plural(queue.dead, 'dead letter'),
    'They are kept until you replay or discard them.', 'dead-letters'],
  queue => queue.paused && ['warn', 'Delivery is paused',
    `${plural(queue.waiting, 'event')} held until it is resumed.`, 'waiting'],
  queue => queue.heldUntil && ['warn', 'Delivery is held',
    `A handler threw RetryLater. The hold ends ${relative(queue.heldUntil)}, or when you end it.`, 'waiting'],
  queue => queue.retrying > queue.blockedLanes && ['warn', `${plural(queue.retrying, 'event')} retrying`,
    'Their handler has failed.', 'waiting', {state: 'RETRYING'}],
  queue => queue.oldestMillis > SLOW && !(queue.paused || queue.heldUntil || queue.retrying || queue.orphaned)
    && ['warn', 'A slow backlog', `The oldest event has waited ${duration(queue.oldestMillis)}.`, 'waiting'],
];

export function findings({queues, nodes, health}) {
  const items = [
    !nodes.some(node => node.worker) && h('div',
      h('span.dot.bad', 'No node is delivering'), h('small', 'Start one with outbox.worker.enabled=true.')),
    ...ofTheOutbox(health).filter(({status}) => status !== 'UP').map(healthFinding),
    ...CHECKS.flatMap(check => queues.map(queue => finding(queue.name, check(queue)))),
  ].filter(Boolean);
  return items.length > 0
    ? h('ul.findings.scroll', items.map(item => h('li', item)))
    : allClear('All clear', 'Nothing is blocked, failing or given up.');
}

export const healthBadges = ({health}) => ofTheOutbox(health).map(({subject, status, detail}) =>
  h(`span.badge.${HEALTH_TONES[status]}`, {title: detail},
    `${status === 'UP' ? '✓' : '!'} ${NAMES[subject] ?? words(subject)}`));

const ofTheOutbox = health => health.filter(({subject}) => !COUNTED_BY_QUEUE.includes(subject));

function healthFinding({subject, status, detail}) {
  const known = status !== 'UNKNOWN';
  const title = !known || subject !== 'PROGRESS' ? `${words(subject)}: ${status.toLowerCase()}`
    : isStall(detail) ? 'Due events are not being delivered' : 'Calls keep failing';
  return h('div', h(`span.dot.${HEALTH_TONES[status]}`, title), h('small', detail),
    known && subject === 'PROGRESS' && progressRemedies(detail));
}

const isStall = detail => detail.replaceAll(FAILING_CALLS, '').trim() !== '';

function progressRemedies(detail) {
  return [
    isStall(detail) && h('small', STALL_REMEDY),
    detail.search(FAILING_CALLS) >= 0 && h('small', h('a.toned.accent', {href: link('waiting', {state: 'RETRYING'}), 'data-key': 'failing'},
      'See why the calls fail'))];
}

function finding(queue, found) {
  if (!found) {
    return false;
  }
  const [tone, title, text, page, filter] = found;
  const href = link(page, {queue, ...filter});
  return h('a', {href, 'data-key': `finding ${href}`},
    h(`span.dot.clip.${tone}`, title, h('span.muted', ' in '), shortName(queue)), h('small', text));
}
