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

// Other tabs hold their own copy of the token, and would go on acting under its name.
const tabs = new BroadcastChannel(KEY);
tabs.onmessage = ({ data: forgotten }) => forgotten === current && forgetHere();

function forgetHere() {
  setToken(null);
  location.reload();
}

export function forgetToken() {
  tabs.postMessage(current);
  forgetHere();
}
