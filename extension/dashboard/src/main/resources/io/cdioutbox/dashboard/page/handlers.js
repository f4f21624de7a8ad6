// The application's handlers, and the events that they observe.
import {get, query} from './api.js';
import {h} from './dom.js';
import {plural, rate, shortHandler} from './format.js';
import {loader, refresher} from './loader.js';
import {badge, heading, name, nothing, table} from './parts.js';
import {link} from './route.js';

const ORDERINGS = {NONE: 'None', PER_KEY: 'By key', FIFO: 'FIFO'};

const inItsStore = ({runsIn}) => runsIn ? `?${query({store: runsIn})}` : '';

const COLUMNS = [
  ['Event', handler => h('strong', name(handler.type)), 'title'],
  ['Handler', handler => h('span.clip', {title: handler.name}, shortHandler(handler.name)), 'text'],
  ['Queue', handler => name(handler.queue), 'text'],
  ['Order', handler => ORDERINGS[handler.ordering]],
  ['Calls', handler => h('div.wrap',
    badge(handler.transactional ? 'In a transaction' : 'No transaction'),
    handler.takesBatches && badge('Batches'),
    handler.callsPerSecond && badge(rate(handler.callsPerSecond)),
    handler.runsIn && badge(`In the store ${handler.runsIn}`)), 'text'],
  ['Its events', handler => h('div.wrap', [['waiting', 'Waiting'], ['dead-letters', 'Dead'], ['history', 'Delivered']]
    .map(([page, label]) => h('a.toned.accent', {href: inItsStore(handler) + link(page, {handler: handler.name})}, label))), 'text'],
];

export function handlersPage(main, signal) {
  const results = h('section.card');
  const part = loader(results, read, signal);
  main.replaceChildren(heading('Handlers', 'What this node does with each event.', refresher(part)), results);
  return part.restart;
}

async function read() {
  const {items} = await get('handlers');
  return items.length > 0
    ? [h('header', h('h2', plural(items.length, 'handler'))),
      table(COLUMNS, items.sort((first, second) => first.type.localeCompare(second.type)))]
    : nothing('No handlers', 'Put @Durable on an observer method, and it appears here.');
}
