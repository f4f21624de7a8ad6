// The buttons that cancel an event by its name, and that erase someone's events.
import {get, post} from './api.js';
import {confirm, toast} from './dialogs.js';
import {h} from './dom.js';
import {number, plural, shortName, words} from './format.js';
import {changed, mayChange} from './live.js';
import {button, facts} from './parts.js';

const LISTS = ['waiting', 'dead-letters', 'history'];

export const cancelButton = ({id, type, key}) => mayChange() && button('Cancel event', `cancel ${id}`, async () => {
  const agreeOnEnter = event => {
    if (event.key === 'Enter' && !event.isComposing) {
      event.preventDefault();
      event.target.closest('dialog').close('yes');
    }
  };
  const name = h('input', {type: 'text', value: key, spellcheck: 'false', autocapitalize: 'off', keydown: agreeOnEnter});
  const agreed = await confirm({
    title: `Cancel this ${shortName(type)}?`,
    body: [
      h('p.muted', 'The waiting copy of every handler is deleted, and none becomes a dead letter. This cannot be undone.'),
      h('label.field', 'The name that the application passed to replacing', name)],
    label: 'Cancel the event',
    refusal: 'Keep it',
    tone: 'bad',
  });
  if (agreed) {
    await post('cancel', {id, type, name: name.value}).finally(() => changed(id));
    toast(`Cancelled the ${shortName(type)}.`);
  }
}, 'bad');

/** The server refuses if an event matches that is newer than the newest one shown. */
export const eraseButton = (filter, newest, isOneOfSeveral) => mayChange() && button(
  isOneOfSeveral ? `Erase ${Object.values(filter)}` : 'Erase', `erase ${JSON.stringify(filter)} ${newest.firedAt}`,
  () => erase(filter, new Date(Date.parse(newest.firedAt) + 1).toISOString()), 'bad');

async function erase(filter, noneSince) {
  const counts = (await Promise.all(LISTS.map(list => get(`${list}/count`, filter)))).map(({count}) => count);
  const sum = counts.reduce((first, second) => first + second);
  const agreed = await confirm({
    title: `Erase ${plural(sum, 'event')}?`,
    body: [
      h('p.muted', 'They are deleted from this store, along with those in its archive table, and the outbox\'s own'
        + ' events about them. The waiting ones are never delivered. This cannot be undone.'),
      filter.payload !== undefined && h('p.banner.warn', h('span', 'The text also matches inside a longer one, as 42 does in 421.')),
      facts([...Object.entries(filter), ...LISTS.map((list, i) => [list, number(counts[i])])]
        .map(([label, value]) => [words(label), value]))],
    label: 'Erase',
    tone: 'bad',
  });
  if (agreed) {
    const {count, beyondReach} = await post('erase', {...filter, 'at-most': sum, 'none-since': noneSince})
      .finally(() => changed());
    const elsewhere = beyondReach.length > 0 ? ` Nothing was erased in ${beyondReach.join(', or in ')}.` : '';
    toast(`Erased ${plural(count, 'event')}.${elsewhere}`, elsewhere ? 'warn' : 'good');
  }
}
