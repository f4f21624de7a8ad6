// What floats over the page. A native dialog holds the focus, and closes on Escape.
import {h} from './dom.js';
import {storeName} from './stores.js';

export function open(dialog) {
  document.body.append(dialog);
  dialog.addEventListener('close', () => dialog.remove());
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the operator agreed. The focus starts on the refusal. */
export function confirm({title, body, label, refusal = 'Cancel', tone}) {
  const dialog = open(h('dialog', {role: 'alertdialog', 'aria-label': title},
    h('h2', title),
    storeName() && h('p', `In ${storeName()}.`),
    body,
    h('div.buttons',
      h('button', {autofocus: '', click: () => dialog.close()}, refusal),
      h(`button.solid.${tone}`, {click: () => dialog.close('yes')}, label))));
  // After Back or Forward, the question is about another page than the one behind it.
  const leave = ({navigationType}) => navigationType === 'traverse' && dialog.close();
  globalThis.navigation?.addEventListener('navigate', leave);
  dialog.addEventListener('close', () => globalThis.navigation?.removeEventListener('navigate', leave));
  return new Promise(resolve => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes')));
}

/** Bad news or a warning stays until it is dismissed. */
export function toast(text, tone = 'good') {
  const stays = tone === 'bad' || tone === 'warn';
  const message = h(`div.banner.${tone}`,
    h('span', text),
    stays && h('button.quiet', {click: () => message.remove()}, 'Dismiss'));
  document.querySelector('#toasts').append(message);
  if (!stays) {
    setTimeout(() => message.remove(), 5000);
  }
}
