// The form above a list. It writes the filter into the address, which then loads the list.
import {h} from './dom.js';
import {shortName, words} from './format.js';
import {live} from './live.js';
import {link} from './route.js';

const STATES = ['READY', 'RETRYING', 'DELAYED', 'ORPHANED'];
const REASONS =
  ['HANDLER_FAILED', 'COMMIT_FAILED', 'UNKNOWN_TYPE', 'TYPE_NOT_OBSERVED', 'UNREADABLE_PAYLOAD', 'SET_ASIDE'];

const FIELDS = {
  queue: value => ['Queue', select(live.overview?.queues.map(queue => queue.name) ?? [], value, shortName, 'All')],
  state: value => ['State', select(STATES, value, words, 'Any')],
  reason: value => ['Reason', select(REASONS, value, words, 'Any')],
  id: value => ['Id', text(value, 'Exact id')],
  key: value => ['Key', text(value, 'Exact key')],
  handler: value => ['Handler', text(value, 'Full name')],
  exception: value => ['Exception', text(value, 'Class name')],
  cause: value => value && ['Cause', text(value)],
  since: value => ['Fired since', moment(value)],
  before: value => ['Fired before', moment(value)],
  sort: value => ['Sort', select(['NEWEST', 'MOST_ATTEMPTS'], value, words, 'Oldest')],
};

export function filters(page, names, parameters) {
  return h('div.filters', {role: 'search'}, names.map(name => {
    const [label, field] = FIELDS[name](parameters[name]) || [];
    if (!field) {
      return false;
    }
    const isTime = field.matches('.moment');
    const controls = isTime ? [...field.children] : [field];
    const apply = () => {
      if (controls.some(isEdited) && controls.every(control => control.validity.valid)) {
        location.hash = link(page, {...parameters, [name]: (isTime ? instant(controls) : field.value) || undefined});
      }
    };
    if (isTime) {
      // A time changes with each digit that is typed.
      field.addEventListener('focusout', event => field.contains(event.relatedTarget) || apply());
      field.addEventListener('keydown', event => event.key === 'Enter' && apply());
    } else {
      field.addEventListener('change', apply);
    }
    controls.forEach((control, i) => {
      control.dataset.key = `filter ${name} ${i}`;
      control.dataset.applied = control.value;
    });
    return h('label', label, field);
  }));
}

/** Throws if the form shows anything else than the filter of the list. */
export function requireApplied() {
  const unapplied = [...document.querySelectorAll('.filters :is(input, select)')].find(isEdited);
  if (unapplied) {
    const label = unapplied.closest('label').firstChild.textContent;
    throw new Error(`Nothing was changed, since the filter "${label}" is not applied yet. Complete it, or clear it.`);
  }
}

// A date that is half typed has the empty value.
const isEdited = control => control.value !== control.dataset.applied || control.validity.badInput;

function select(choices, chosen, label, unset) {
  const values = new Set(chosen ? [...choices, chosen] : choices);
  return h('select', h('option', {value: ''}, unset),
    [...values].map(value => h('option', {value, selected: value === chosen}, label(value))));
}

const text = (value, placeholder) => h('input', {type: 'text', value, placeholder, spellcheck: 'false'});

/** Two fields, because a datetime-local that lacks its time gives no date either. */
function moment(value) {
  const at = new Date(value);
  const local = new Date(at - at.getTimezoneOffset() * 60_000).toJSON();
  const date = h('input', {type: 'date', value: local?.slice(0, 10), max: '9999-12-31'});
  const time = h('input', {type: 'time', value: local?.slice(11, 16), 'aria-label': 'Time of day'});
  // Clearing the date clears the filter, but a time cannot be given alone.
  const input = () => date.required = Boolean(time.value) && isEdited(time);
  return h('span.moment', {input}, date, time);
}

/** A date alone means the start of its day. */
const instant = ([date, time]) => date.value && new Date(`${date.value}T${time.value || '00:00'}`).toISOString();
