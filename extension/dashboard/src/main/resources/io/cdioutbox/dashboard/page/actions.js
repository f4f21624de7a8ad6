// The operator's changes: their buttons, the question before, and the word after.
import {get, post} from './api.js';
import {confirm, toast} from './dialogs.js';
import {h} from './dom.js';
import {edits} from './filters.js';
import {plural, shortName, words} from './format.js';
import {watch} from './job.js';
import {changed, mayChange} from './live.js';
import {button, facts} from './parts.js';
import {obstacles} from './reasons.js';
import {cancelButton} from './removals.js';

const RETRY = {
  list: 'waiting', path: 'retry', label: 'Retry now', verb: 'Retry', past: 'Retried', noun: 'event',
  effect: 'The wait for the next attempt ends at once. An attempt that is running goes on.',
  makesDue: true,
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
  makesDue: true,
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

const isDue = ({waitsFor}) => !waitsFor.includes('BACKOFF') && !waitsFor.includes('DELAYED');

export const buttonsFor = event => h('div.buttons',
  BY_STATE[event.state].filter(action => action.path !== RETRY.path || !isDue(event))
    .map(action => changeButton(action.label, action, event.id, () => changeOne(action, event))),
  event.named && cancelButton(event));

export const buttonsForDead = filter => BY_STATE.DEAD.map(action => buttonForAll(action, filter, 'all'));

export const buttonsForCause = filter => BY_STATE.DEAD.map(action =>
  changeButton(`${action.verb} these`, action, JSON.stringify(filter), async () => {
    if (Object.keys(edits()).length > 0) {
      throw new Error('Nothing was changed, since the causes were those of the previous filter. Look at them again.');
    }
    await changeAll(action, filter);
  }));

/** Delayed events are never released along with the failed ones: the operator must have asked for that state. */
export const buttonsForWaiting = filter => filter.state
  ? BY_STATE[filter.state.toUpperCase()].map(action => buttonForAll(action, filter, 'all'))
  : [retryFailedButton(filter), buttonForAll(SET_ASIDE, filter, 'all')];

export const retryFailedButton = filter => buttonForAll(RETRY, {...filter, state: 'RETRYING'}, 'all failed');

/** What was typed just before the click narrows the change. It may not reach beyond the events that are shown. */
const buttonForAll = (action, filter, which) => changeButton(`${action.verb} ${which}`, action, JSON.stringify(filter),
  async () => {
    const typed = edits();
    if (Object.keys(typed).some(name => filter[name] !== undefined)) {
      throw new Error('Nothing was changed, since the events were those of the previous filter. Look at them again.');
    }
    await changeAll(action, {...filter, ...typed});
  });

export const queueButtons = queue => h('div.buttons', queue.heldUntil && endHoldButton(queue), pauseButton(queue));

const endHoldButton = ({name}) => changeButton('End the hold', {path: 'end-hold'}, name, async () => {
  await post('queue/resume', {queue: name}).finally(() => changed());
  toast(`Ended the hold on ${shortName(name)}.`);
});

function pauseButton({name, paused}) {
  return changeButton(paused ? 'Resume' : 'Pause', {path: 'pause'}, name, async () => {
    const agreed = paused || await confirm({
      title: `Pause ${shortName(name)}?`,
      body: h('p.muted', 'No node delivers its events until it is resumed, even after a restart.'),
      label: 'Pause',
      tone: 'accent',
    });
    if (agreed) {
      await post(paused ? 'queue/resume' : 'queue/pause', {queue: name}).finally(() => changed());
      toast(`${paused ? 'Resumed' : 'Paused'} ${shortName(name)}.`);
    }
  });
}

const changeButton = (label, action, subject, work) =>
  mayChange() && button(label, `${action.path} ${subject}`, work, action === DISCARD ? 'bad' : '');

async function changeOne(action, {id, type, handler, key}) {
  if (!action.destructive || await ask(action, `this ${action.noun}`, {type, handler, key})) {
    await post(`${action.list}/${action.path}`, {id}).finally(() => changed(id));
    // An event that is gone by now has been delivered.
    const obstacle = action.makesDue && await get('event', {id}).then(
      event => obstacles(event) && `still waits: ${obstacles(event)}`,
      error => error.status !== 404 && `it is not known whether it runs. ${error.message.replace(/\.$/, '')}`);
    if (obstacle) {
      toast(`The event is due now, but ${obstacle}.`, 'warn');
    } else {
      toast(`${action.past} ${plural(1, action.noun)}.`);
    }
  }
}

async function changeAll(action, filter) {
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
      watch(answer, filter.queue);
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
