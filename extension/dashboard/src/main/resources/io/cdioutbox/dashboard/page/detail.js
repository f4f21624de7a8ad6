// One delivery, in a drawer over the page.
import {buttonsFor} from './actions.js';
import {get} from './api.js';
import {open} from './dialogs.js';
import {fill, h} from './dom.js';
import {number, relative, shortName, timestamp, words} from './format.js';
import {live} from './live.js';
import {loader} from './loader.js';
import {facts, nothing} from './parts.js';
import {explanations, stateBadge} from './reasons.js';
import {link, showing} from './route.js';

const MAX_SHOWN = 200_000;
const LISTS = {DEAD: 'dead-letters', DELIVERED: 'history'};
let drawer = null;

/** Opens the drawer for an id, or closes it for none. */
export function showDetail(id) {
  if (id === drawer?.dataset.id) {
    return;
  }
  const previous = drawer;
  drawer = null;
  previous?.close();
  if (id === undefined) {
    return;
  }
  const life = new AbortController();
  const [title, body] = [h('h2', 'Event'), h('div.stack')];
  const {restart, age} = loader(body, () => read(id, title), life.signal);
  const dialog = drawer = open(h('dialog.drawer', {'aria-label': 'Event', 'data-id': id},
    h('header', title, age, h('button.quiet', {click: () => dialog.close()}, 'Close ', h('kbd', 'Esc'))), body));
  // Only the operator's own change of this event closes it.
  live.addEventListener('change', ({detail}) => detail === id && dialog.close(), {signal: life.signal});
  dialog.addEventListener('close', () => {
    life.abort();
    if (drawer === dialog) {
      drawer = null;
      location.replace(showing(undefined));
    }
  });
  restart();
}

async function read(id, title) {
  try {
    const event = await get('event', {id});
    fill(title, h('span.beside', shortName(event.type), stateBadge(event)));
    return sections(event);
  } catch (error) {
    if (error.status !== 404) {
      throw error;
    }
    fill(title, 'Event');
    return nothing('This event is gone', error.message);
  }
}

function sections(event) {
  const like = filter => h('a.toned.accent',
    {href: link(LISTS[event.state] ?? 'waiting', filter)}, Object.values(filter).at(-1));
  const when = at => at && `${timestamp(at)} (${relative(at)})`;
  return [
    buttonsFor(event),
    facts([
      ['Waits because', event.waitsFor?.length > 0 ? explanations(event) : undefined],
      ['Root cause', event.rootCause],
      ['Id', h('code', event.id)],
      ['Type', `${event.type}, version ${event.version}`],
      ['Queue', like({queue: event.queue})],
      ['Handler', like({handler: event.handler})],
      ['Key', event.key && h('a.toned.accent', {href: link('search', {q: event.key})}, event.key)],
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
