// A page of events with its filter. It is not polled: rows must hold still under an operator's hand.
import {get} from './api.js';
import {h} from './dom.js';
import {filterForm} from './filters.js';
import {number, plural} from './format.js';
import {loader, refresher} from './loader.js';
import {button, heading, nothing, rows, table} from './parts.js';
import {link} from './route.js';

const PAGE_SIZE = 50;

/** Makes a page from one of the descriptions in lists.js. The page stays in place when its filter changes. */
export const listPage = list => (main, signal) => {
  const form = filterForm(list.path, list.filters);
  const [above, results] = [h('section.card'), h('section.card')];
  const parts = [loader(results, read, signal)];
  if (list.summary) {
    parts.push(loader(above, () => list.summary(filter), signal));
  }
  const clearButton = () => h('button', {click: clear}, 'Clear filter');
  const clearAll = clearButton();
  let sort, filter, wanted;

  main.replaceChildren(
    heading(list.title, list.text, clearAll, refresher(...parts)), form.element, h('div.summary', above), results);

  return parameters => {
    ({sort, ...filter} = parameters);
    wanted = PAGE_SIZE;
    form.show(parameters);
    clearAll.hidden = Object.keys(filter).length === 0;
    parts.forEach(part => part.restart());
  };

  function clear() {
    form.reset({sort});
    location.hash = link(list.path, {sort});
  }

  async function read() {
    const [page, {count}] = await Promise.all(
      [firstRows({...filter, sort}), list.uncounted ? {} : get(`${list.path}/count`, filter)]);
    if (page.items.length === 0) {
      return clearAll.hidden ? list.empty() : nothing('Nothing matches', list.noMatch(), clearButton());
    }
    const header = h('header', h('h2', list.uncounted ?? plural(count, list.noun)),
      h('div.buttons', list.buttons(filter)));
    return [header, list.note?.() && h('p.banner.plain', h('span', list.note())), table(list.columns, page.items), page.next && more(page, count)];
  }

  /** As many rows as the operator has asked to see. */
  async function firstRows(parameters) {
    const items = [];
    let next;
    do {
      const page = await get(list.path, {...parameters, cursor: next, size: Math.max(1, wanted - items.length)});
      items.push(...page.items);
      next = page.next;
    } while (next && items.length < wanted);
    return {items, next};
  }

  function more({items, next}, count) {
    let shown = items.length;
    const label = () => count ? `Show more (${number(shown)} of ${number(count)})` : 'Show more';
    const showMore = button(label(), 'more', async () => {
      wanted = shown + PAGE_SIZE;
      if (parts[0].isLoading()) {
        return parts[0].load();
      }
      const page = await get(list.path, {...filter, sort, cursor: next});
      if (showMore.isConnected) {
        results.querySelector('tbody').append(...rows(list.columns, page.items));
        [shown, next] = [shown + page.items.length, page.next];
        wanted = shown;
        showMore.textContent = label();
        showMore.parentElement.hidden = !next;
      }
    }, 'quiet');
    // A list that looks the same is kept, so the cursor must be part of how it looks.
    return h('footer', {'data-cursor': next}, showMore);
  }
};
