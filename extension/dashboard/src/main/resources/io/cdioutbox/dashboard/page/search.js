// The whole story of a key or an id: what waits, what was given up, and what was delivered.
import {chosenStore, get, query} from './api.js';
import {ATTEMPTS, BUTTONS, ERROR, EVENT, eventColumn, FIRED, PLACE, STATE, stateColumn} from './columns.js';
import {h} from './dom.js';
import {number} from './format.js';
import {live} from './live.js';
import {loader, refresher} from './loader.js';
import {card, heading, HISTORY_IS_OFF, nothing, table} from './parts.js';
import {eraseButton} from './removals.js';
import {link} from './route.js';
import {storeName} from './stores.js';

const ID = /^\s*[0-9a-f]{8}(-[0-9a-f-]{27})?\s*$/i;

export function searchPage(main, signal) {
  const [here, elsewhere] = [h('div.stack'), h('div.stack')];
  const parts = [loader(here, readHere, signal), loader(elsewhere, readElsewhere, signal)];
  let wanted, search;

  return ({q, payload}) => {
    wanted = payload === undefined ? {q: q ?? ''} : {payload};
    const title = payload === undefined ? `Events of ${wanted.q}` : `Payloads that contain ${payload}`;
    main.replaceChildren(heading(title, 'Waiting, dead and delivered, oldest first.', refresher(...parts)), here, elsewhere);
    parts.forEach(part => part.restart());
  };

  async function readHere() {
    const {q, payload} = wanted;
    const {items, keys, truncated, keepsHistory} = await (search = findHere(wanted));
    const inPayloads = q && live.overview?.showsPayloads
      && h('a.toned.accent', {href: link('search', {payload: q})}, 'Look for this text in payloads');
    if (items.length === 0) {
      return h('section.card', keepsHistory
        ? nothing(`Nothing is found${where()}`, 'No waiting, dead or delivered event matches. A key must be exact. An event'
          + ' leaves the history when its retention ends, and the archive is not searched.', inPayloads)
        : nothing(`Nothing is waiting or dead${where()}`, `It may have been delivered. ${HISTORY_IS_OFF}`, inPayloads));
    }
    const erasable = payload !== undefined ? (truncated ? [] : [{payload}])
      : [...keys.map(key => ({key})), ...items.filter(({key}) => key === undefined).map(({id}) => ({id}))];
    return [
      card(tally(items, truncated), table([EVENT, PLACE, STATE, ERROR, ATTEMPTS, FIRED, BUTTONS], items),
        h('div.buttons', erasable.map(filter => eraseButton(filter, items.at(-1), erasable.length > 1)))),
      truncated && h('p.banner.warn', h('span', 'There are more. These are the newest of each kind; the lists have all.')),
      !keepsHistory && h('p.muted', HISTORY_IS_OFF),
      inPayloads && h('p', inPayloads),
    ];
  }

  async function readElsewhere() {
    const asked = wanted;
    const [{others, leavesSomeOut}, found] = await Promise.all([otherStores(), search.catch(() => null)]);
    const parameters = asked.q !== undefined && found?.keys.length === 1 ? {q: found.keys[0]} : asked;
    const cards = await Promise.all(others.map(store => get('search', parameters, store).then(
      story => story.items.length > 0 && storeCard(store, parameters, story),
      error => h('p.banner.bad', h('span', `The store ${store.store} could not be searched. ${error.message}`)))));
    return [cards, leavesSomeOut && h('p.muted', chosenStore.tenant === undefined
      ? 'No tenant was searched. Choose one in the list of stores.'
      : 'No other tenant or store was searched.')];
  }
}

const where = () => storeName() ? ` in ${storeName()}` : '';

/** An event may cross to a named store. Two tenants may use one key for different things, so they are left out. */
async function otherStores() {
  const {items} = await get('stores');
  const others = chosenStore.tenant !== undefined ? []
    : items.filter(({store}) => store !== undefined && store !== (chosenStore.store ?? 'default'));
  return {others, leavesSomeOut: items.length > others.length + 1};
}

/** The id of an event in another store leads to its key, and so to the events in this one. */
async function findHere(wanted) {
  const found = await get('search', wanted);
  if (found.items.length > 0 || !ID.test(wanted.q ?? '')) {
    return found;
  }
  // A store that cannot be searched is reported with the events of the other stores.
  const {others = []} = await otherStores().catch(() => ({}));
  const answers = await Promise.allSettled(others.map(store => get('search', wanted, store)));
  const keys = new Set(answers.flatMap(({value}) => value?.keys ?? []));
  return keys.size === 1 ? {...await get('search', {q: [...keys][0]}), keys: [...keys]} : found;
}

function storeCard(store, parameters, {items, truncated}) {
  const linkTo = show => `?${query(store)}${link('search', {...parameters, show})}`;
  return card(`In the store ${store.store}: ${tally(items, truncated)}`,
    table([eventColumn(linkTo), PLACE, stateColumn(linkTo), ERROR, ATTEMPTS, FIRED], items),
    h('a.toned.accent', {href: linkTo(undefined)}, 'Go to that store'));
}

function tally(events, truncated) {
  const count = state => events.filter(event => event.state === state).length;
  return [[events.length - count('DEAD') - count('DELIVERED'), 'waiting'], [count('DEAD'), 'dead'], [count('DELIVERED'), 'delivered']]
    .filter(([some]) => some > 0).map(([some, kind]) => `${number(some)} ${kind}`)
    .concat(truncated ? ['and more'] : []).join(', ');
}
