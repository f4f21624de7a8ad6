// The state of an event, and why it waits, in words.
import {h} from './dom.js';
import {rate, relative, shortId, words} from './format.js';
import {badge, time} from './parts.js';
import {showing} from './route.js';

const HEADS = {RETRYING: 'has failed', ORPHANED: 'has no handler', DELAYED: 'is held', READY: 'goes first'};

/** For each reason: a label, a tone, and a clause that explains it. */
const REASONS = {
  NO_HANDLER: () => ['Orphaned', 'odd', 'no live node has its handler'],
  PAUSED: () => ['Paused', 'warn', 'its queue is paused'],
  HELD: ({heldUntil}) => ['Held', 'warn', `a RetryLater holds its queue, which goes on ${relative(heldUntil)}`],
  BEHIND: ({head}, linkTo) => ['Behind', head.state === 'READY' ? 'accent' : 'warn',
    ['it is behind ', h('a.toned.accent', {href: linkTo(head.id)}, h('code', shortId(head.id))),
      `, which ${HEADS[head.state]}`]],
  DELAYED: ({dueAt}) => ['Delayed', 'plain', ['it is due ', time(dueAt)]],
  BACKOFF: ({dueAt}) => ['Retrying', 'warn', ['its next attempt is ', time(dueAt)]],
  NO_WORKER: () => ['No worker', 'bad', 'no live node has its worker on'],
  BRAKED: () => ['Braked', 'warn', 'all calls of its queue fail, so the brake slows it'],
  RATE: ({callsPerSecond}) => ['Rate-limited', 'accent', `it takes its turn at its queue's rate of ${rate(callsPerSecond)}`],
};

function describe(event, linkTo = showing) {
  if (event.state === 'DEAD') {
    return [['Dead', 'bad', [words(event.reason), ' ', time(event.deadAt)]]];
  }
  if (event.state === 'DELIVERED') {
    return [['Delivered', 'good', time(event.deliveredAt)]];
  }
  return event.waitsFor.length > 0
    ? event.waitsFor.map(reason => REASONS[reason](event, linkTo))
    : [['Ready', 'accent', 'it is running, or waits for its turn']];
}

export function stateBadge(event) {
  const [[label, tone]] = describe(event);
  return badge(label, tone);
}

export const explanations = (event, linkTo) =>
  describe(event, linkTo).map(([, , clause]) => h('small.sentence', clause));

export const stateCell = (event, linkTo) => [stateBadge(event), explanations(event, linkTo)];

/** Why an event that an operator has just made due does not run, or nothing if it may. */
export const obstacles = event => (event.waitsFor ?? [])
  .filter(reason => reason !== 'BACKOFF' && reason !== 'DELAYED' && (reason !== 'RATE' || event.callsPerSecond < 1))
  .map(reason => h('span', REASONS[reason](event, showing)[2]).textContent)
  .join(', and ');
