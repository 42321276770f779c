// The page's addresses: #wall, #job/ID and #queue/ARM. They survive a reload and Back.

export const jobAddress = (id) => `#job/${id}`;
export const queueAddress = (arm) => `#queue/${arm}`;

function route() {
  const [view, name = ""] = location.hash.slice(1).split("/");
  return { view, name };
}

// `show` gets the name in the address while that is of this view, and otherwise null.
export function onRoute(view, show) {
  const follow = () => show(route().view === view ? route().name : null);
  addEventListener("hashchange", follow);
  addEventListener("DOMContentLoaded", follow);
}

export function leaveRoute(view) {
  if (route().view === view) location.hash = "";
}
