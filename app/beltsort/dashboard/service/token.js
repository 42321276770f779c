// Keeps the token: for this tab, or for this device when asked.

const KEY = `beltsort-token ${location.pathname}`;

// A browser may forbid storage. The token then lasts until the page is left.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

let current = stored(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));

export const token = () => current;

export function setToken(value, keep = false) {
  current = value;
  stored(() => {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
    if (value) (keep ? localStorage : sessionStorage).setItem(KEY, value);
  });
}

// What a sign-in at the provider needs after a page load. It stays within this tab.
export const remembered = (name) => stored(() => JSON.parse(sessionStorage[`${KEY} ${name}`]));
export const remember = (name, value) =>
  stored(() => sessionStorage.setItem(`${KEY} ${name}`, JSON.stringify(value)));

// Whether the token is the provider's. Such a one still stops an arm after it has run out.
export const isSignedIn = () => Boolean(current) && remembered("session")?.token === current;

// Other tabs hold their own copy of the token, and would go on acting under its name.
const tabs = new BroadcastChannel(KEY);
// Each tab's sign-in at the provider has a token of its own, so signing out ends them all.
tabs.onmessage = ({ data }) =>
  (data.token === current || (data.signedIn && isSignedIn())) && forgetHere();

function forgetHere() {
  setToken(null);
  remember("session", null);
  location.reload();
}

export function forgetToken() {
  tabs.postMessage({ token: current, signedIn: isSignedIn() });
  forgetHere();
}
