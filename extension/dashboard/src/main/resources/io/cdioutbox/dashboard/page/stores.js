// The chooser of a store or tenant, and what needs attention in any of them.
// With one store, it shows only a failure to list the tenants. It keeps asking, since a first tenant may be added.
import {chosenStore, get, query, SIGNED_OUT} from './api.js';
import {fill, h} from './dom.js';
import {words} from './format.js';
import {showing} from './route.js';

const INTERVAL = 10_000;
let several = false;

/** The chosen store in words, such as "the tenant acme". It is false if there is only the default store. */
export const storeName = () => chosenStore.tenant !== undefined
  ? `the tenant ${chosenStore.tenant}`
  : (several || (chosenStore.store ?? 'default') !== 'default') && `the store ${chosenStore.store ?? 'default'}`;

export async function showStores() {
  const answer = document.hidden ? null : await get('stores').catch(error => error);
  if (answer?.status === SIGNED_OUT) {
    return;
  }
  if (answer?.items) {
    several = answer.items.length > 1;
    drawChooser(answer);
    drawTroubles(answer);
  }
  setTimeout(showStores, INTERVAL);
}

function drawChooser({items}) {
  const change = ({target}) => location.assign(`?${target.value}${showing(undefined)}`);
  // An address may name a store that does not exist, and the chooser must not show another as chosen.
  const chosen = query(chosenStore) || query(items[0]);
  fill(document.querySelector('#stores'), items.length > 1 && h('select', {change, 'aria-label': 'Store', 'data-key': 'store'},
    !items.some(item => query(item) === chosen) && h('option', {selected: true, disabled: true}, 'Choose a store'),
    items.map(item => h('option', {value: query(item), selected: query(item) === chosen},
      item.tenant ? `Tenant ${item.tenant}` : `Store ${item.store}`))));
}

function drawTroubles({items, health}) {
  // The overview has every other finding of a single store.
  const troubles = health.filter(({status}) => status === 'DEGRADED' || status === 'DOWN')
    .filter(({detail}) => items.length > 1 || detail.includes('Tenants.all()'));
  fill(document.querySelector('#all-stores'), troubles.length > 0 && h('div.banner.warn', h('div', {tabindex: 0},
    troubles.map(({subject, detail}) => h('div', h('strong', `${words(subject)}. `), detail)))));
}
