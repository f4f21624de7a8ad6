// Starts the page: the navigation, the theme, and the page that the address names.
import {showDetail} from './detail.js';
import {fill, h} from './dom.js';
import {compact, relative, timestamp, words} from './format.js';
import {watch} from './job.js';
import {onKey, showHelp} from './keys.js';
import {listPage} from './list.js';
import {BLOCKED_LANES, DEAD_LETTERS, HISTORY, WAITING} from './lists.js';
import {live, poll, total} from './live.js';
import {overviewPage} from './overview.js';
import {badge} from './parts.js';
import {current, link, showing} from './route.js';
import {showStores} from './stores.js';

const THEMES = ['system', 'light', 'dark'];
const PAGES = [
  {path: '', title: 'Overview', show: overviewPage},
  {...BLOCKED_LANES, show: listPage(BLOCKED_LANES), figure: 'blockedLanes', tone: 'bad'},
  {...WAITING, show: listPage(WAITING), figure: 'waiting'},
  {...DEAD_LETTERS, show: listPage(DEAD_LETTERS), figure: 'dead', tone: 'bad'},
  {...HISTORY, show: listPage(HISTORY)},
];

const $ = selector => document.querySelector(selector);
const currentPage = () => PAGES.find(page => page.path === current().page) ?? PAGES[0];
let shown = {address: null, life: new AbortController()};

function navigate() {
  const page = currentPage();
  const {show, ...parameters} = current().parameters;
  const address = link(page.path, parameters);
  if (address !== shown.address) {
    const key = document.activeElement.dataset.key;
    shown.life.abort();
    shown = {address, life: new AbortController()};
    page.show($('main'), parameters, shown.life.signal);
    (key?.startsWith('filter') && $(`[data-key="${key}"]`) || $('main')).focus({preventScroll: true});
    document.title = `${page.title} · Outbox`;
    drawFrame();
  }
  showDetail(show);
}

function drawFrame() {
  const {overview, error} = live;
  fill($('nav'), PAGES.map(page => h('a',
    {href: link(page.path, page.start), 'aria-current': page === currentPage() && 'page', 'data-key': page.title},
    page.title, total(page.figure) > 0 && badge(compact(total(page.figure)), page.tone))));
  $('#pulse').className = error ? 'bad' : overview ? 'good' : '';
  $('#pulse').textContent = error ? 'Not connected' : overview ? 'Live' : 'Connecting…';
  $('#user').textContent = overview ? overview.user + (overview.readOnly ? ' · read-only' : '') : '';
  document.body.classList.toggle('stale', Boolean(error && overview));
  fill($('#outage'), error && overview && h('div.banner.bad',
    h('span', h('strong', error.message), ` The figures are those of ${timestamp(overview.at)}.`)));
  document.querySelectorAll('time').forEach(time => time.textContent = relative(time.dateTime));
  if (overview?.job) {
    watch(overview.job);
  }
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
$('#find').addEventListener('keydown', ({key, target}) => {
  if (key === 'Enter' && target.value.trim()) {
    location.hash = showing(target.value.trim());
    target.value = '';
  }
});
live.addEventListener('update', drawFrame);
addEventListener('keydown', onKey);

showStores();
// The first answer says which queues there are, and whether anything may be changed.
await poll();
addEventListener('hashchange', navigate);
navigate();
