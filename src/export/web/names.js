// Fits names into little room. present/short_name.c folds them alike for the terminal.
/* exported foldArguments, fitName */
"use strict";

// Shorter ones stay, which also spares such names as Python's <listcomp>.
const LONGEST_KEPT_ARGUMENTS = 8;

// "map<string, int>::find" becomes "map<…>::find". Rust's leading "<T as Trait>" is no list.
function foldArguments(name) {
  let folded = "";
  let copiedUpTo = 0;
  let depth = 0;
  let start = 0;

  for (const { 0: token, index } of name.matchAll(/operator(<[<=>]*|[-=>]+)|->|[<>]/g)) {
    if (token === "<" && index && !depth++) {
      start = index + 1;
    } else if (token === ">" && depth && !--depth && index - start > LONGEST_KEPT_ARGUMENTS) {
      folded += `${name.slice(copiedUpTo, start)}…`;
      copiedUpTo = index;
    }
  }
  return folded + name.slice(copiedUpTo);
}

// Where what follows each outer scope starts. In "java.util.List.add", those are the package and the class.
function scopeEnds(name) {
  const method = name.includes("::") ? null : name.match(/\.[A-Z][\w$]*\.(?=[a-zA-Z_$<])/);
  return method ? [method.index + 1, method.index + method[0].length] :
    Array.from(name.matchAll(/::(?!<|[^<(]*[>)])(?=.)/g), ({ index }) => index + 2);
}

// A name ends with what says most, so template arguments go first, and then the outer scopes.
function fitName(name, room) {
  const folded = name.length > room ? foldArguments(name) : name;
  if (folded.length <= room) {
    return folded;
  }
  const tails = scopeEnds(folded).map((start) => `…${folded.slice(start)}`);
  const tail = tails.find(({ length }) => length <= room) ?? tails.at(-1)?.slice(1) ?? folded;
  return tail.length <= room ? tail : `${tail.slice(0, room - 1)}…`;
}
