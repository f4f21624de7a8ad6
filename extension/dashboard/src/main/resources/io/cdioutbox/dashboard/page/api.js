// Calls of the JSON API. Each resolves to the body, or rejects with an Error whose message can be shown.

export const SIGNED_OUT = 401;
let signedOut = false;

export const query = (parameters = {}) =>
  String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined)));

/** The store or tenant in the page's own address, such as ?store=billing. Calls are made for it. */
export const chosenStore = Object.fromEntries(
  [...new URLSearchParams(location.search)].filter(([name]) => name === 'store' || name === 'tenant'));

/** Without that, the server chooses anew for each call, and the user may switch to another tenant in another tab. */
export function keepToStoreOf({store = 'default', tenant}) {
  if (query(chosenStore) === '') {
    Object.assign(chosenStore, tenant === undefined ? {store} : {tenant});
  }
}

export const get = (path, parameters, store = chosenStore) => call('GET', path, {...parameters, ...store});
export const post = (path, parameters) => call('POST', path, {...parameters, ...chosenStore});

async function call(method, path, parameters) {
  // One more call would bring up the browser's prompt again, or become the address to which a login form leads.
  if (!signedOut) {
    const {status, body} = await send(method, path, parameters);
    if (status >= 400 && status !== SIGNED_OUT) {
      throw failure(status, body?.error ?? `The server answered with status ${status}.`);
    }
    if (status < 400 && body) {
      return body;
    }
    // What is left is a challenge, a login form, or a redirect to one.
    signedOut = true;
  }
  throw failure(SIGNED_OUT, method === 'GET' ? 'You are signed out.' : 'You are signed out, so nothing was changed.');
}

async function send(method, path, parameters) {
  // Resolved against the origin, since fetch refuses an address that holds a password.
  const address = `${location.origin}${location.pathname.replace(/[^/]*$/, '')}api/${path}`;
  try {
    const response = await fetch(`${address}?${query(parameters)}`, {
      method,
      headers: {'X-Requested-By': 'dashboard'},
      redirect: 'manual',
      signal: method === 'GET' ? AbortSignal.timeout(60_000) : null,
    });
    const isJson = response.headers.get('Content-Type')?.startsWith('application/json');
    return {status: response.status, body: isJson ? await response.json() : null};
  } catch ({name}) {
    const message = `The server did not answer.${method === 'GET' ? '' : ' It may still have made the change.'}`;
    throw Object.assign(new Error(message), {timedOut: name === 'TimeoutError'});
  }
}

const failure = (status, message) => Object.assign(new Error(message), {status});
