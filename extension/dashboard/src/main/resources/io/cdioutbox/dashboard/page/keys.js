// The keyboard's shortcuts. Everything they do can also be reached with Tab.
import {open} from './dialogs.js';
import {h} from './dom.js';
import {changed} from './live.js';
import {facts} from './parts.js';

const HELP = [
  ['1 … 6', 'Go to a page'],
  ['j k', 'Next row, previous row'],
  ['Enter', 'Open the row'],
  ['/', 'Filter the list'],
  ['s', 'Search for a key or an id'],
  ['r', 'Refresh'],
  ['Esc', 'Close'],
];

const SHORTCUTS = {
  j: () => moveRow(1),
  k: () => moveRow(-1),
  r: () => changed(),
  '/': () => (document.querySelector('.filters input') ?? document.querySelector('#find')).focus(),
  s: () => document.querySelector('#find').select(),
  '?': showHelp,
};

export function showHelp() {
  const dialog = open(h('dialog', {'aria-label': 'Keys'},
    h('header', h('h2', 'Keys'), h('button.quiet', {click: () => dialog.close()}, 'Close')),
    facts(HELP.map(([keys, effect]) => [h('kbd', keys), effect]))));
}

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog')) {
    return;
  }
  if (event.target.matches('input, select')) {
    return event.key === 'Escape' && document.querySelector('main').focus();
  }
  const page = /^[1-9]$/.test(event.key) && document.querySelectorAll('nav a')[event.key - 1];
  const shortcut = page ? () => page.click() : SHORTCUTS[event.key];
  if (shortcut) {
    event.preventDefault();
    shortcut();
  }
}

function moveRow(step) {
  const links = [...document.querySelectorAll('main td:first-child a')];
  const at = links.findIndex(link => link.closest('tr').contains(document.activeElement));
  links[Math.max(0, at + step)]?.focus();
}
