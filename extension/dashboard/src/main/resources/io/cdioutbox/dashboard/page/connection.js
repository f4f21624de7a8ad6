// Says whether what the page shows is current, and if not, why.
import {SIGNED_OUT} from './api.js';
import {fill, h} from './dom.js';
import {duration, timestamp} from './format.js';
import {live} from './live.js';

const PATIENCE = 3000;
const PLACE = 'outbox-place';

export function drawConnection() {
  const {tone, label, message, button} = state();
  const pulse = document.querySelector('#pulse');
  pulse.className = tone;
  pulse.textContent = label;
  document.body.classList.toggle('stale', Boolean(message && live.overview));
  fill(document.querySelector('#outage'), message && h(`div.banner.${tone}`,
    h('span', h('strong', message), live.overview && ` The figures are those of ${timestamp(live.overview.at)}.`),
    button));
}

function state() {
  const {overview, error, askedAt} = live;
  const silence = askedAt === null ? 0 : Date.now() - askedAt;
  if (error?.status === SIGNED_OUT) {
    return {tone: 'bad', label: 'Signed out', message: error.message, button: h('button', {click: signIn}, 'Sign in')};
  }
  if (error) {
    return {tone: 'bad', label: error.status === 503 ? 'Unavailable' : 'Not connected', message: error.message};
  }
  if (silence >= PATIENCE) {
    return {tone: 'warn', label: `No answer for ${duration(silence)}`, message: 'The server is not answering.'};
  }
  return overview ? {tone: 'good', label: 'Live'} : {tone: 'plain', label: 'Connecting…'};
}

/** A login form does not keep the part of the address after the #. */
function signIn() {
  sessionStorage.setItem(PLACE, location.hash);
  location.reload();
}

export function returnFromSignIn() {
  const place = sessionStorage.getItem(PLACE);
  sessionStorage.removeItem(PLACE);
  if (place && !location.hash) {
    location.replace(place);
  }
}
