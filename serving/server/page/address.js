// What is being asked is kept in the address's fragment, which may be as long as a whole post, and
// which no proxy logs.

export const asked = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The address of what is being asked, with these changes.
export function link(changes) {
  const filled = Object.entries({ ...asked(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(filled)}`;
}
