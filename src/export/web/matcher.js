/* exported matcher */
"use strict";

// Names are full of a pattern's characters, as "[vdso]" and "operator*" are. So only "/text/" is a pattern.
function matcher(text) {
  const source = text.match(/^\/(.+)\/$/)?.[1];
  try {
    const pattern = source && new RegExp(source, "i");
    if (pattern) {
      return (name) => pattern.test(name);
    }
  } catch {
    // Plain text, then.
  }
  return (name) => name.toLowerCase().includes(text.toLowerCase());
}
