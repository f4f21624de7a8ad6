// The first page: totals, the chart, what needs attention, the queues and the nodes.
import {queueButtons} from './actions.js';
import {chart, legend} from './chart.js';
import {fill, h} from './dom.js';
import {findings, healthBadges} from './findings.js';
import {duration, number, rate, roughly, shortName} from './format.js';
import {live, poll, total} from './live.js';
import {badge, card, heading, loading, name, none, nothing, problem, table} from './parts.js';
import {link} from './route.js';
import {storeName} from './stores.js';

/** Each figure: its name, its label, its tone when it is not zero, and the page and filter that list it. */
const FIGURES = [
  ['waiting', 'Waiting', 'accent', 'waiting'],
  ['retrying', 'Retrying', 'warn', 'waiting', {state: 'RETRYING'}],
  ['delayed', 'Delayed', 'plain', 'waiting', {state: 'DELAYED'}],
  ['orphaned', 'Orphaned', 'odd', 'waiting', {state: 'ORPHANED'}],
  ['blockedLanes', 'Blocked lanes', 'bad', 'blocked-lanes'],
  ['dead', 'Dead letters', 'bad', 'dead-letters'],
];

const QUEUE_COLUMNS = [
  ['Queue', queue => queueLink(queue, 'name', 'waiting', {}, name(queue.name)), 'title'],
  ['Status', queue => [status(queue), queue.callsPerSecond && h('small', `at most ${rate(queue.callsPerSecond)}`)]],
  ['Delivered a second', queue => perSecond(queue.deliveredPerSecond, 'good'), 'number'],
  ['Failed a second', queue => perSecond(queue.failedPerSecond, 'bad'), 'number'],
  ...FIGURES.map(([figure, label, tone, page, filter]) => [label, queue => queue[figure] === 0
    ? none()
    : queueLink(queue, figure, page, filter, h(`span.toned.${tone}`, number(queue[figure]))), 'number']),
  ['Oldest', queue => queue.oldestMillis > 0 ? duration(queue.oldestMillis) : none(), 'number'],
  ['', queueButtons, 'actions'],
];

const NODE_COLUMNS = [
  ['Node', node => h('code', {title: node.id}, node.id.slice(0, 8))],
  ['Role', node => node.worker ? badge('Delivers', 'good') : badge('Only fires')],
  ['Owns', node => h('div.wrap', Object.entries(node.shares).sort().map(([queue, share]) =>
    badge(`${shortName(queue)} ${Math.round(100 * share)}%`))), 'wide'],
];

export function overviewPage(main, signal) {
  const [tiles, plot, attention, queues, nodes] = [h('div.tiles'), h('div'), h('div'), h('div'), h('div')];
  const body = h('div.stack',
    tiles,
    h('div.columns', card('Backlog', plot, legend()), card('Needs attention', attention)),
    card('Queues', queues, h('small', 'The rates are those of this node, over the last minute.')),
    card('Nodes', nodes));
  const health = h('div.wrap', {role: 'group', 'aria-label': 'Health'});
  const waiting = h('div.card');
  main.replaceChildren(heading('Overview', 'Every queue, across all nodes.', health), waiting, body);

  function draw() {
    const {overview, error} = live;
    body.hidden = !overview;
    waiting.hidden = Boolean(overview);
    if (!overview) {
      fill(waiting, error ? problem(error, poll) : loading());
      return;
    }
    fill(health, healthBadges(overview));
    fill(tiles, FIGURES.map(tile));
    fill(plot, chart(overview.samples, plot.clientWidth));
    fill(attention, findings(overview));
    fill(queues, storeName() && h('p.banner.plain', h('span', `These are only the events in ${storeName()}.`)), overview.queues.length > 0
      ? table(QUEUE_COLUMNS, overview.queues)
      : nothing('No queues yet', 'Put @Durable on an observer method, and its queue appears here.'));
    fill(nodes, overview.nodes.length > 0
      ? table(NODE_COLUMNS, overview.nodes)
      : nothing('No live node', 'No node has renewed its lease.'));
  }

  live.addEventListener('update', draw, {signal});
  addEventListener('resize', draw, {signal});
  return draw;
}

function tile([figure, label, tone, page, filter]) {
  const count = total(figure);
  return h(`a.card.tile.${count > 0 ? tone : 'plain'}`, {href: link(page, filter), 'data-key': figure},
    h('span', label), h('strong', number(count)));
}

const perSecond = (value, tone) => value > 0 ? h(`span.toned.${tone}`, roughly(value)) : none();

function queueLink(queue, column, page, filter, content) {
  return h('a', {href: link(page, {queue: queue.name, ...filter}), 'data-key': `${column} ${queue.name}`}, content);
}

function status(queue) {
  const [, text, tone] = [
    [queue.paused, 'Paused', 'warn'],
    [queue.heldUntil, 'Held', 'warn'],
    [queue.braked, 'Braked', 'bad'],
    [queue.blockedLanes > 0, 'Blocked', 'bad'],
    [queue.orphaned > 0, 'Orphans', 'odd'],
    [queue.retrying > 0, 'Retrying', 'warn'],
    [queue.dead > 0, 'Dead letters', 'bad'],
    [queue.waiting > queue.delayed, 'Busy', 'accent'],
    [true, 'Up to date', 'good'],
  ].find(([applies]) => applies);
  return badge(text, tone);
}
