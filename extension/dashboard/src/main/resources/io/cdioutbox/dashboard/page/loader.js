// Loads a part of a page, and loads it again after a change, or when the server is back after a failure.
import {fill, h} from './dom.js';
import {live} from './live.js';
import {button, loading, problem, time} from './parts.js';

const RETRIES = 3;

/**
 * Puts what read() resolves to into the element. If a later read fails, the content stays, below the error.
 * Returns load(), isLoading(), restart() for content of another kind, and an element that tells the content's age.
 */
export function loader(element, read, signal) {
  const age = h('span.muted.age');
  let latestLoad = 0;
  let isLoading = false;
  let failure = null;
  let retriesLeft = RETRIES;

  async function load() {
    const thisLoad = ++latestLoad;
    [isLoading, failure] = [true, null];
    const {content, error} = await read().then(content => ({content}), error => ({error}));
    if (thisLoad !== latestLoad || signal.aborted) {
      return;
    }
    isLoading = false;
    if (error) {
      failure = error;
      // The server may still be working on a query that has timed out.
      retriesLeft = error.timedOut ? 0 : retriesLeft;
      showError(error);
    } else {
      retriesLeft = RETRIES;
      replaceKeepingRow(element, content);
      fill(age, 'Loaded ', time(new Date().toISOString()));
    }
  }

  function retryIfServerAnswers() {
    if (live.error) {
      retriesLeft = RETRIES;
    } else if (failure && !(failure.status < 500) && retriesLeft > 0) {
      retriesLeft--;
      load();
    }
  }

  function showError(error) {
    if (age.hasChildNodes()) {
      element.querySelector('.outdated')?.remove();
      element.prepend(h('p.banner.bad.outdated', h('span', `This could not be refreshed. ${error.message}`)));
    } else {
      fill(element, problem(error, load));
    }
  }

  function restart() {
    fill(age);
    fill(element, loading());
    return load();
  }

  live.addEventListener('change', load, {signal});
  live.addEventListener('update', retryIfServerAnswers, {signal});
  return {load, isLoading: () => isLoading, restart, age};
}

/** For a page's heading: the age of what the first part shows, and a button that loads all of them. */
export const refresher = (...parts) =>
  [parts[0].age, button('Refresh', 'refresh', () => Promise.all(parts.map(part => part.load())))];

/** After a change by keyboard, the focus goes to the row that has taken the place of the one that was changed. */
function replaceKeepingRow(element, content) {
  const row = element.contains(document.activeElement) && document.activeElement.closest('tbody tr')?.sectionRowIndex;
  fill(element, content);
  if (Number.isInteger(row) && !element.contains(document.activeElement)) {
    const links = element.querySelectorAll('tbody td:first-child a');
    links[Math.min(row, links.length - 1)]?.focus({preventScroll: true});
  }
}
