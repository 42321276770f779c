// What this browser remembers past a reload, and shares between its tabs.

// A browser's storage may be forbidden or full. A value then lasts until the page is left.
const unstored = new Map();
const keyOf = (name) => `beltsort ${location.pathname} ${name}`;

export function recall(name) {
  try {
    return unstored.get(name) ?? JSON.parse(localStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}

// Null forgets it.
export function remember(name, value) {
  unstored.delete(name);
  try {
    localStorage.removeItem(keyOf(name));
    if (value) localStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    unstored.set(name, value);
  }
}
