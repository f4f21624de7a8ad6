// The operator's changes: their buttons, the question before, and the word after.
import {get, post} from './api.js';
import {confirm, toast} from './dialogs.js';
import {h} from './dom.js';
import {requireApplied} from './filters.js';
import {plural, shortName, words} from './format.js';
import {watch} from './job.js';
import {changed, mayChange} from './live.js';
import {facts} from './parts.js';

const RETRY = {
  list: 'waiting', path: 'retry', label: 'Retry now', verb: 'Retry', past: 'Retried', noun: 'event',
  effect: 'The wait for the next attempt ends at once. An attempt that is running goes on.',
};
const DELIVER_EARLY = {
  ...RETRY, label: 'Deliver now', verb: 'Deliver', past: 'Released',
  effect: 'The application asked for a later time. Delivering now cannot be undone.',
  destructive: true,
};
const SET_ASIDE = {
  list: 'waiting', path: 'set-aside', label: 'Set aside', verb: 'Set aside', past: 'Set aside', noun: 'event',
  effect: 'An event that is set aside becomes a dead letter, and the events behind it go on without it.',
  destructive: true,
};
const REPLAY = {
  list: 'dead-letters', path: 'replay', label: 'Replay', verb: 'Replay', past: 'Replayed', noun: 'dead letter',
  effect: 'Each joins the end of its lane, with no attempts used.',
};
const DISCARD = {
  list: 'dead-letters', path: 'discard', label: 'Discard', verb: 'Discard', past: 'Discarded', noun: 'dead letter',
  effect: 'A discarded letter is deleted for good, and its handler never gets it. This cannot be undone.',
  destructive: true,
};

const BY_STATE = {
  READY: [SET_ASIDE],
  RETRYING: [RETRY, SET_ASIDE],
  DELAYED: [DELIVER_EARLY, SET_ASIDE],
  ORPHANED: [SET_ASIDE],
  DEAD: [REPLAY, DISCARD],
  DELIVERED: [],
};

export const buttonsFor = event => h('div.buttons',
  BY_STATE[event.state].map(action => button(action.label, action, event.id, () => changeOne(action, event))));

export const buttonsForDead = (filter, which = 'all') =>
  BY_STATE.DEAD.map(action => buttonForAll(action, filter, which));

/** Delayed events are never released along with the failed ones: the operator must have asked for that state. */
export const buttonsForWaiting = filter => filter.state
  ? BY_STATE[filter.state.toUpperCase()].map(action => buttonForAll(action, filter, 'all'))
  : [retryFailedButton(filter), buttonForAll(SET_ASIDE, filter, 'all')];

export const retryFailedButton = filter => buttonForAll(RETRY, {...filter, state: 'RETRYING'}, 'all failed');

const buttonForAll = (action, filter, which) =>
  button(`${action.verb} ${which}`, action, JSON.stringify(filter), () => changeAll(action, filter));

export const queueButtons = queue => h('div.buttons', queue.heldUntil && endHoldButton(queue), pauseButton(queue));

const endHoldButton = ({name}) => button('End the hold', {path: 'end-hold'}, name, async () => {
  await post('queue/resume', {queue: name}).finally(changed);
  toast(`Ended the hold on ${shortName(name)}.`);
});

function pauseButton({name, paused}) {
  return button(paused ? 'Resume' : 'Pause', {path: 'pause'}, name, async () => {
    const agreed = paused || await confirm({
      title: `Pause ${shortName(name)}?`,
      body: h('p.muted', 'No node delivers its events until it is resumed, even after a restart.'),
      label: 'Pause',
      tone: 'accent',
    });
    if (agreed) {
      await post(paused ? 'queue/resume' : 'queue/pause', {queue: name}).finally(changed);
      toast(`${paused ? 'Resumed' : 'Paused'} ${shortName(name)}.`);
    }
  });
}

function button(label, action, subject, work) {
  let busy = false;
  const click = async () => {
    if (!busy) {
      busy = true;
      await work().catch(error => toast(error.message, 'bad'));
      busy = false;
    }
  };
  return mayChange() && h(action === DISCARD ? 'button.bad' : 'button',
    {click, 'data-key': `${action.path} ${subject}`}, label);
}

async function changeOne(action, {id, type, handler, key}) {
  if (!action.destructive || await ask(action, `this ${action.noun}`, {type, handler, key})) {
    await post(`${action.list}/${action.path}`, {id}).finally(changed);
    toast(`${action.past} ${plural(1, action.noun)}.`);
  }
}

async function changeAll(action, filter) {
  requireApplied();
  // What is fired while the question is open is left alone. If older events come to match, the server refuses.
  const {items: [newest]} = await get(action.list, {...filter, sort: 'NEWEST', size: 1});
  const present = newest && {...filter, before: new Date(Date.parse(newest.firedAt) + 1).toISOString()};
  const {count} = present ? await get(`${action.list}/count`, present) : {count: 0};
  if (count === 0) {
    toast('Nothing matches any more.', 'plain');
    changed();
  } else if (await ask(action, plural(count, action.noun), filter)) {
    const answer = await post(`${action.list}/${action.path}`, {...present, 'at-most': count});
    if (answer.id) {
      watch(answer);
    } else {
      changed();
    }
  }
}

const ask = (action, subject, about) => confirm({
  title: `${action.verb} ${subject}?`,
  body: [h('p.muted', action.effect), facts(Object.entries(about).map(([label, value]) => [words(label), value]))],
  label: action.verb,
  tone: action.destructive ? 'bad' : 'accent',
});
