// A page of events with its filter. It is not polled: rows must hold still under an operator's hand.
import {get} from './api.js';
import {toast} from './dialogs.js';
import {h} from './dom.js';
import {filters} from './filters.js';
import {number, plural} from './format.js';
import {live} from './live.js';
import {heading, loading, nothing, problem, rows, table} from './parts.js';
import {link} from './route.js';

/** Makes a page from one of the descriptions in lists.js. */
export const listPage = list => (main, parameters, signal) => {
  const {sort, ...filter} = parameters;
  const filtered = Object.keys(filter).length > 0;
  const clear = () => h('button', {click: () => location.hash = link(list.path, {sort})}, 'Clear filter');
  const above = h('div', {hidden: ''});
  const results = h('section.card', loading());
  let latestLoad = 0;

  main.replaceChildren(
    heading(list.title, list.text, filtered && clear(), h('button', {click: load, 'data-key': 'refresh'}, 'Refresh')),
    filters(list.path, list.filters, parameters),
    above,
    results);
  live.addEventListener('change', load, {signal});
  load();

  async function load() {
    const thisLoad = ++latestLoad;
    const whenLatest = show => content => thisLoad === latestLoad && show(content);
    const failed = error => problem(error, load);
    // A summary may take far longer than its list.
    list.summary?.(filter).catch(failed).then(whenLatest(summary => {
      above.hidden = !summary;
      above.replaceChildren(summary || '');
    }));
    await read().catch(failed).then(whenLatest(content => replaceKeepingRow(results, content)));
  }

  async function read() {
    const [page, {count}] = await Promise.all(
      [get(list.path, parameters), list.uncounted ? {} : get(`${list.path}/count`, filter)]);
    if (page.items.length === 0) {
      return filtered ? nothing('Nothing matches', 'Filters compare exactly, case included.', clear()) : list.empty();
    }
    const header = h('header', h('h2', list.uncounted ?? plural(count, list.noun)),
      h('div.buttons', list.buttons(filter)));
    return [header, table(list.columns, page.items), page.next && more(page, count)];
  }

  function more({items, next}, count) {
    let shown = items.length;
    let busy = false;
    const label = () => count ? `Show more (${number(shown)} of ${number(count)})` : 'Show more';
    const button = h('button.quiet', {click: async () => {
      if (busy) {
        return;
      }
      busy = true;
      try {
        const page = await get(list.path, {...parameters, cursor: next});
        button.closest('section')?.querySelector('tbody').append(...rows(list.columns, page.items));
        [shown, next] = [shown + page.items.length, page.next];
        button.textContent = label();
        button.parentElement.hidden = !next;
      } catch (error) {
        toast(error.message, 'bad');
      }
      busy = false;
    }}, label());
    return h('footer', button);
  }
};

/** After a change by keyboard, the focus goes to the row that has taken the place of the one that was changed. */
function replaceKeepingRow(results, content) {
  const row = results.contains(document.activeElement) && document.activeElement.closest('tbody tr')?.sectionRowIndex;
  results.replaceChildren(...[content].flat().filter(Boolean));
  if (Number.isInteger(row)) {
    const links = results.querySelectorAll('tbody td:first-child a');
    links[Math.min(row, links.length - 1)]?.focus();
  }
}
