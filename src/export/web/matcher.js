/* exported matcher */
"use strict";

// A name matches as plain text, so that "operator[]" can be found, or as a regular expression.
function matcher(text) {
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {
    // Plain text, then.
  }
  return (name) => name.toLowerCase().includes(text.toLowerCase()) || Boolean(pattern?.test(name));
}
