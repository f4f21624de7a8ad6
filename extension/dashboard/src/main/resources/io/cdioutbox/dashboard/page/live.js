// Polls the overview while the tab is visible. Fires "update" after each try, and "change" after an operator's change.
import {get, keepToStoreOf, SIGNED_OUT} from './api.js';

const INTERVAL = 2000;
let timer;
let latestRequest = 0;

/** askedAt is the time of the first poll that has had no answer yet. */
export const live = Object.assign(new EventTarget(), {overview: null, error: null, askedAt: null});

export async function poll() {
  clearTimeout(timer);
  const request = ++latestRequest;
  live.askedAt ??= Date.now();
  const result = await get('overview').then(overview => ({overview, error: null}), error => ({error}));
  if (result.overview) {
    keepToStoreOf(result.overview);
  }
  if (request === latestRequest) {
    Object.assign(live, result, {askedAt: null}).dispatchEvent(new Event('update'));
    if (result.error?.status !== SIGNED_OUT) {
      timer = setTimeout(() => document.hidden || poll(), INTERVAL);
    }
  }
}

/** The id is given if this operator has changed that one event. */
export function changed(id) {
  live.dispatchEvent(new CustomEvent('change', {detail: id}));
  return poll();
}

export const mayChange = () => live.overview?.readOnly !== true;
export const total = figure => live.overview?.queues.reduce((sum, queue) => sum + queue[figure], 0) ?? 0;

document.addEventListener('visibilitychange', () => document.hidden || poll());
