// Numbers, times and names as people read them.

const UNITS = [['d', 86_400_000], ['h', 3_600_000], ['m', 60_000], ['s', 1000]];

export const number = value => value.toLocaleString('en');
export const compact = value => value.toLocaleString('en', {notation: 'compact', maximumFractionDigits: 1});
export const roughly = value => value.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 2});
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const timestamp = time => new Date(time).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'long'});

/** The two greatest units: 3h 20m. */
export function duration(millis) {
  const first = UNITS.findIndex(([, size]) => millis >= size);
  if (first < 0) {
    return '<1s';
  }
  const [[name, size], [nextName, nextSize] = []] = UNITS.slice(first);
  const rest = Math.floor(millis % size / nextSize);
  return `${Math.floor(millis / size)}${name}${rest > 0 ? ` ${rest}${nextName}` : ''}`;
}

export function relative(time) {
  const millis = Date.now() - Date.parse(time);
  return Math.abs(millis) < 1000 ? 'now' : millis > 0 ? `${duration(millis)} ago` : `in ${duration(-millis)}`;
}

/** A class or handler without its package. */
export const shortName = name => name.replace(/^(?:[a-z_]\w*\.)+(?=[A-Z])/, '');

/** A name that the application chose is shown whole, since a filter takes only a default name without its package. */
export const shortHandler = name => name.includes('#') ? shortName(name) : name;

/** The end of an id is random. Its start is the time. */
export const shortId = id => id.slice(-8);

/** A queue's rate as it was written: 10/s, 30/m or 500/h. */
export function rate(perSecond) {
  const spellings = [['s', 1], ['m', 60], ['h', 3600]].map(([unit, seconds]) => [unit, perSecond * seconds]);
  const [unit, calls] = spellings.find(([, some]) => Math.abs(some - Math.round(some)) < some / 10_000) ?? spellings[0];
  return `${number(Math.round(calls))}/${unit}`;
}

/** HANDLER_FAILED as "Handler failed". */
export const words = constant => constant[0].toUpperCase() + constant.slice(1).toLowerCase().replace(/[_-]/g, ' ');
