// The form above a list. It writes the filter into the address, which then loads the list.
import {h} from './dom.js';
import {shortName, words} from './format.js';
import {live} from './live.js';
import {current, link} from './route.js';

const STATES = ['READY', 'RETRYING', 'DELAYED', 'ORPHANED'];
const REASONS =
  ['HANDLER_FAILED', 'COMMIT_FAILED', 'UNKNOWN_TYPE', 'TYPE_NOT_OBSERVED', 'UNREADABLE_PAYLOAD', 'SET_ASIDE'];

const FIELDS = {
  queue: () => select('Queue', live.overview?.queues.map(queue => queue.name) ?? [], shortName, 'All'),
  state: () => select('State', STATES, words, 'Any'),
  reason: () => select('Reason', REASONS, words, 'Any'),
  key: () => text('Key', 'Exact key', typed => typed),
  handler: () => text('Handler', 'Name'),
  error: () => text('Exception', 'Class name'),
  exception: () => ({...text('Exact exception'), onlyIfSet: true}),
  cause: () => ({...text('Cause'), onlyIfSet: true}),
  since: () => moment('Fired since'),
  before: () => moment('Fired before'),
  sort: () => select('Sort', ['NEWEST', 'MOST_ATTEMPTS'], words, 'Oldest'),
};

let fields = [];
let pressing = false;
addEventListener('mousedown', ({target}) => pressing = !target.closest('.filters'), {capture: true});
['mouseup', 'keydown'].forEach(type => addEventListener(type, () => pressing = false, {capture: true}));

/** show() leaves a field as it is typed unless its parameter has changed, and reset() does not. */
export function filterForm(page, names) {
  fields = names.map(name => field(name, () => afterClick(() => apply(page))));
  return {
    element: h('div.filters', {role: 'search'}, fields.map(({element}) => element)),
    show: parameters => fields.filter(({name, applied}) => parameters[name] !== applied)
      .forEach(({name, set}) => set(parameters[name])),
    reset: parameters => fields.forEach(({name, set}) => set(parameters[name])),
  };
}

/** What is typed and not applied yet. It throws if that is incomplete. */
export function edits() {
  const incomplete = fields.find(({isEdited, isValid}) => isEdited() && !isValid());
  if (incomplete) {
    throw new Error(
      `Nothing was changed, since the filter "${incomplete.label}" is not applied yet. Complete it, or clear it.`);
  }
  return Object.fromEntries(fields.filter(({isEdited}) => isEdited()).map(({name, read}) => [name, read()]));
}

/** A click leaves a field before it reaches its target, and must not find that target gone. */
function afterClick(work) {
  if (pressing) {
    addEventListener('mouseup', () => setTimeout(work), {once: true});
  } else {
    work();
  }
}

function apply(page) {
  const edited = fields.filter(({isEdited, isValid}) => isEdited() && isValid());
  if (edited.length > 0 && current().page === page) {
    edited.forEach(({set, read}) => set(read()));
    location.hash = link(page,
      {...current().parameters, ...Object.fromEntries(edited.map(({name, applied}) => [name, applied]))});
  }
}

function field(name, changed) {
  const {label, input, read, write, onlyIfSet} = FIELDS[name]();
  const isTime = input.matches('.moment');
  const controls = isTime ? [...input.children] : [input];
  if (isTime) {
    // A time changes with each digit that is typed.
    input.addEventListener('focusout', event => input.contains(event.relatedTarget) || changed());
    input.addEventListener('keydown', event => event.key === 'Enter' && changed());
  } else {
    input.addEventListener('change', changed);
  }
  const self = {
    name,
    label,
    element: h('label', {'data-filter': name}, label, input),
    read: () => read() || undefined,
    // A date that is half typed has the empty value.
    isEdited: () => controls.some(control => control.value !== control.dataset.applied || control.validity.badInput),
    isValid: () => controls.every(control => control.validity.valid),
    set(value) {
      write(value ?? '');
      self.applied = value;
      self.element.hidden = Boolean(onlyIfSet) && value === undefined;
      controls.forEach(control => control.dataset.applied = control.value);
    },
  };
  self.set(undefined);
  return self;
}

function select(label, choices, labelOf, unset) {
  const option = value => h('option', {value}, value ? labelOf(value) : unset);
  const input = h('select', ['', ...choices].map(option));
  const write = value => {
    if (![...input.options].some(known => known.value === value)) {
      input.append(option(value));
    }
    input.value = value;
  };
  return {label, input, read: () => input.value, write};
}

function text(label, placeholder, tidy = typed => typed.trim()) {
  const input = h('input', {type: 'text', placeholder, spellcheck: 'false', autocapitalize: 'off'});
  return {label, input, read: () => tidy(input.value), write: value => input.value = value};
}

/** Two fields, because a datetime-local that lacks its time gives no date either. */
function moment(label) {
  const date = h('input', {type: 'date', max: '9999-12-31'});
  const time = h('input', {type: 'time', 'aria-label': 'Time of day'});
  // Clearing the date clears the filter, but a time cannot be given alone.
  const input = () => date.required = Boolean(time.value) && time.value !== time.dataset.applied;
  const write = value => {
    const at = new Date(value);
    const local = new Date(at - at.getTimezoneOffset() * 60_000).toJSON() ?? '';
    [date.value, time.value, date.required] = [local.slice(0, 10), local.slice(11, 16), false];
  };
  // A date alone means the start of its day.
  const read = () => date.value && new Date(`${date.value}T${time.value || '00:00'}`).toISOString();
  return {label, input: h('span.moment', {input}, date, time), read, write};
}
