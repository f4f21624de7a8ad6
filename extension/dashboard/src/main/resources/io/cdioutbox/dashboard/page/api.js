// Calls of the JSON API. Each resolves to the body, or rejects with an Error whose message can be shown.

export const get = (path, parameters) => call('GET', path, parameters);
export const post = (path, parameters) => call('POST', path, parameters);

export const query = (parameters = {}) =>
  String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined)));

/** The store or tenant in the page's own address, such as ?store=billing. Every call is made for it. */
export const chosenStore = Object.fromEntries(
  [...new URLSearchParams(location.search)].filter(([name]) => name === 'store' || name === 'tenant'));

async function call(method, path, parameters) {
  // Resolved against the origin, since fetch refuses an address that holds a password.
  const address = `${location.origin}${location.pathname.replace(/[^/]*$/, '')}api/${path}`;
  const response = await fetch(`${address}?${query({...parameters, ...chosenStore})}`, {
    method,
    headers: {'X-Requested-By': 'dashboard'},
    redirect: 'manual',
    signal: method === 'GET' ? AbortSignal.timeout(60_000) : null,
  }).catch(() => {
    throw new Error('The server did not answer.');
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) {
    return body;
  }
  const signedOut = response.status < 400 || response.status === 401;
  const message = signedOut
    ? 'You are signed out. Reload the page to sign in again.'
    : body?.error ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), {status: response.status});
}
