// Starts the page: the navigation, the theme, and the page that the address names.
import {drawConnection, returnFromSignIn} from './connection.js';
import {showDetail} from './detail.js';
import {fill, h} from './dom.js';
import {compact, relative, words} from './format.js';
import {handlersPage} from './handlers.js';
import {watch} from './job.js';
import {onKey, showHelp} from './keys.js';
import {listPage} from './list.js';
import {BLOCKED_LANES, DEAD_LETTERS, HISTORY, WAITING} from './lists.js';
import {changed, live, poll, total} from './live.js';
import {overviewPage} from './overview.js';
import {badge} from './parts.js';
import {current, link} from './route.js';
import {searchPage} from './search.js';
import {showStores} from './stores.js';

const THEMES = ['system', 'light', 'dark'];

/** open(main, signal) builds a page, and returns the function that shows it for the parameters of an address. */
const PAGES = [
  {path: '', title: 'Overview', open: overviewPage},
  {...BLOCKED_LANES, open: listPage(BLOCKED_LANES), figure: 'blockedLanes', tone: 'bad'},
  {...WAITING, open: listPage(WAITING), figure: 'waiting'},
  {...DEAD_LETTERS, open: listPage(DEAD_LETTERS), figure: 'dead', tone: 'bad'},
  {...HISTORY, open: listPage(HISTORY)},
  {path: 'handlers', title: 'Handlers', open: handlersPage},
];
const SEARCH = {path: 'search', title: 'Search', open: searchPage};

const $ = selector => document.querySelector(selector);
const currentPage = () => [...PAGES, SEARCH].find(page => page.path === current().page) ?? PAGES[0];
let shown = {life: new AbortController()};

function navigate() {
  const page = currentPage();
  const {show: id, ...parameters} = current().parameters;
  if (page !== shown.page) {
    shown.life.abort();
    const life = new AbortController();
    shown = {page, life, show: page.open($('main'), life.signal)};
    document.title = `${page.title} · Outbox`;
    drawFrame();
  }
  const address = link(page.path, parameters);
  if (address !== shown.address) {
    shown.address = address;
    shown.show(parameters);
    $('#find').value = parameters.q ?? '';
    if (!document.activeElement.closest('.filters')) {
      $('main').focus({preventScroll: true});
    }
  }
  showDetail(id);
}

function drawFrame() {
  const {overview} = live;
  fill($('nav'), PAGES.map(page => h('a',
    {href: link(page.path, page.start), 'aria-current': page === currentPage() && 'page', 'data-key': page.title},
    page.title, total(page.figure) > 0 && badge(compact(total(page.figure)), page.tone))));
  $('#user').textContent = overview ? overview.user + (overview.readOnly ? ' · read-only' : '') : '';
  drawConnection();
  if (overview?.job) {
    watch(overview.job);
  }
}

function tick() {
  drawConnection();
  document.querySelectorAll('time').forEach(time => {
    const text = relative(time.dateTime);
    if (time.textContent !== text) {
      time.textContent = text;
    }
  });
}

function find(text) {
  const address = link(SEARCH.path, {q: text});
  if (address === location.hash) {
    changed();
  }
  location.hash = address;
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem('outbox-theme', theme);
  $('#theme').textContent = `${words(theme)} theme`;
}

setTheme(localStorage.getItem('outbox-theme') ?? THEMES[0]);
$('#theme').addEventListener('click', () =>
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]));
$('#help').addEventListener('click', showHelp);
$('#find').addEventListener('keydown', ({key, target}) => key === 'Enter' && target.value.trim() && find(target.value));
live.addEventListener('update', drawFrame);
setInterval(tick, 1000);
addEventListener('keydown', onKey);

returnFromSignIn();
showStores();
// The first answer says which queues there are, and whether anything may be changed.
await poll();
addEventListener('hashchange', navigate);
navigate();
