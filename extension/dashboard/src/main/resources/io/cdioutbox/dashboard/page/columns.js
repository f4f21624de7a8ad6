// The columns that the tables of events share.
import {buttonsFor} from './actions.js';
import {h} from './dom.js';
import {number, shortHandler, shortId} from './format.js';
import {failure, name, none, time} from './parts.js';
import {stateCell} from './reasons.js';
import {link, showing} from './route.js';

/** linkTo gives the address that opens an event. */
export const eventColumn = linkTo => ['Event', event => [
  h('a.event', {href: linkTo(event.id)}, name(event.type), h('code.muted', shortId(event.id))),
  h('small.clip', {title: event.handler}, shortHandler(event.handler)),
], 'title'];

export const stateColumn = linkTo => ['State', event => stateCell(event, linkTo), 'text'];

export const EVENT = eventColumn(showing);
export const STATE = stateColumn(showing);
export const PLACE = ['Queue and key', ({queue, key}) => [
  name(queue),
  key && h('small.clip', h('a.key', {href: link('search', {q: key}), title: key}, key)),
], 'text'];
export const ERROR = ['Last error', failure, 'wide'];
export const ATTEMPTS = ['Attempts', event => event.attempts > 0 ? number(event.attempts) : none(), 'number'];
export const FIRED = ['Fired', event => time(event.firedAt)];
export const BUTTONS = ['', buttonsFor, 'actions'];
