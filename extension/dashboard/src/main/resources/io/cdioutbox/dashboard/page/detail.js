// One delivery, in a drawer over the page.
import {buttonsFor} from './actions.js';
import {get} from './api.js';
import {open} from './dialogs.js';
import {fill, h} from './dom.js';
import {number, relative, shortName, timestamp, words} from './format.js';
import {live} from './live.js';
import {facts, loading, nothing, problem, stateBadge} from './parts.js';
import {link, showing} from './route.js';

const MAX_SHOWN = 200_000;
const LISTS = {DEAD: 'dead-letters', DELIVERED: 'history'};
let drawer = null;

/** Opens the drawer for an id, or closes it for none. */
export function showDetail(id) {
  const previous = drawer;
  drawer = null;
  previous?.close();
  if (id === undefined) {
    return;
  }
  const [title, body] = [h('h2', 'Event'), h('div.stack', loading())];
  const dialog = drawer = open(h('dialog.drawer', {'aria-label': 'Event'},
    h('header', title, h('button.quiet', {click: () => dialog.close()}, 'Close ', h('kbd', 'Esc'))), body));
  const close = () => dialog.close();
  live.addEventListener('change', close);
  dialog.addEventListener('close', () => {
    live.removeEventListener('change', close);
    if (drawer === dialog) {
      location.replace(showing(undefined));
    }
  });

  const load = () => get('event', {id}).then(
    event => {
      fill(title, h('span.beside', shortName(event.type), stateBadge(event.state)));
      fill(body, sections(event));
    },
    error => fill(body, error.status === 404 ? nothing('This event is gone', error.message) : problem(error, load)));
  load();
}

function sections(event) {
  const like = filter => h('a.toned.accent',
    {href: link(LISTS[event.state] ?? 'waiting', filter)}, Object.values(filter).at(-1));
  const when = at => at && `${timestamp(at)} (${relative(at)})`;
  return [
    buttonsFor(event),
    facts([
      ['Id', h('code', event.id)],
      ['Type', `${event.type}, version ${event.version}`],
      ['Queue', like({queue: event.queue})],
      ['Handler', like({handler: event.handler})],
      ['Key', event.key && like({queue: event.queue, key: event.key})],
      ['Attempts', event.attempts],
      ['Fired', when(event.firedAt)],
      ['Due', when(event.dueAt)],
      ['Given up', when(event.deadAt)],
      ['Delivered', when(event.deliveredAt)],
      ['Reason', event.reason && words(event.reason)],
    ]),
    event.state === 'ORPHANED' && h('p.banner.odd', h('span', 'No live node has this handler. If it was renamed, add ',
      h('code', `aliases = ${JSON.stringify(event.handler)}`), ' to its @Durable.')),
    event.trace !== undefined && [h('h3', 'Last error'), block(event.trace)],
    h('h3', 'Payload'),
    event.payload === undefined
      ? h('p.muted', 'Payloads and headers are hidden, and their values are *** in an error. To see them, set ',
        h('code', 'outbox.dashboard.show-payloads=true'), '.')
      : block(event.payload),
    Object.keys(event.headers ?? {}).length > 0 && [h('h3', 'Headers'), facts(Object.entries(event.headers))],
  ];
}

/** A payload is shown as it is stored: parsing it here would round its large numbers. */
const block = text => [
  h('pre', {tabindex: 0}, text.slice(0, MAX_SHOWN)),
  text.length > MAX_SHOWN && h('small', `The first ${number(MAX_SHOWN)} of ${number(text.length)} characters.`),
];
