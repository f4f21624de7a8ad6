// The progress of a change to many events, whoever started it.
import {get, post} from './api.js';
import {toast} from './dialogs.js';
import {fill, h} from './dom.js';
import {number, plural, shortName, words} from './format.js';
import {changed, live, mayChange} from './live.js';
import {button} from './parts.js';

const INTERVAL = 400;
const MAX_MISSES = 10;
const watched = new Set();

/** The queue is given if the job is known to change no other. */
export async function watch(job, queue) {
  const {id} = job;
  if (watched.has(id)) {
    return;
  }
  watched.add(id);
  const place = document.querySelector('#job');
  const text = h('span');
  const bar = h('progress', {max: job.total, 'aria-label': 'Progress'});
  const stop = () => post('job/stop', {id});
  fill(place, h('div.banner.accent', text, bar, mayChange() && button('Stop', 'stop', stop)));

  // Behind a load balancer, some calls reach a node that does not know the job.
  for (let misses = 0; job.state === 'RUNNING' && misses < MAX_MISSES;) {
    text.textContent = `${words(job.kind)} by ${job.user}: ${number(job.done)} of ${number(job.total)}`;
    bar.value = job.done;
    await new Promise(resolve => setTimeout(resolve, INTERVAL));
    const latest = await get('job', {id}).catch(() => null);
    misses = latest ? 0 : misses + 1;
    job = latest ?? job;
  }
  fill(place);
  toast(...outcome(job));
  await changed();
  if (job.kind === 'RETRY' || job.kind === 'REPLAY') {
    warnOfStoppedQueues(queue);
  }
}

function warnOfStoppedQueues(only) {
  live.overview?.queues
    .filter(({name, waiting, paused, heldUntil}) => (only ?? name) === name && waiting > 0 && (paused || heldUntil))
    .forEach(({name, paused}) =>
      toast(`Nothing runs in ${shortName(name)} while it is ${paused ? 'paused' : 'held'}.`, 'warn'));
}

function outcome({kind, state, done, error}) {
  const events = plural(done, 'event');
  return {
    DONE: [`${words(kind)} finished: ${events}.`, 'good'],
    STOPPED: [`${words(kind)} was stopped after ${events}.`, 'plain'],
    FAILED: [`${words(kind)} failed after ${events}: ${error}`, 'bad'],
    RUNNING: [`${words(kind)} was at ${events} when its node stopped answering. It may still be running.`, 'bad'],
  }[state];
}
