// Which rows the timeline has, and in what order. Nothing here touches the page.
/* global entryOf */
/* exported groupByProcess, groupCommonNames */
"use strict";

const PROCESSES_OF_A_COMMON_NAME = 5;

// A group has the fields of its first task, the ids of all, their weight, and the name of the heaviest.
function groupTasks(tasks, ids, weights, keyOf) {
  const groups = new Map();

  for (const id of ids) {
    const group = entryOf(groups, keyOf(tasks[id]), () => ({ ...tasks[id], ids: [], weight: 0, heaviest: -1 }));
    group.ids.push(id);
    group.weight += weights[id];
    if (weights[id] > group.heaviest) {
      Object.assign(group, { comm: tasks[id].comm, heaviest: weights[id] });
    }
  }
  return Array.from(groups.values()).sort((a, b) => b.weight - a.weight);
}

// Processes and their threads, the heaviest first. A process goes by the name of its main thread, if that is listed.
function groupByProcess(tasks, ids, weights) {
  return groupTasks(tasks, ids, weights, ({ host, pid }) => `${host} ${pid}`).map((process) => {
    const threads = groupTasks(tasks, process.ids, weights, ({ tid }) => tid);
    return { ...process, threads, comm: (threads.find(({ tid }) => tid === process.pid) ?? process).comm };
  });
}

// The names that many of the processes have, as a build's compilers do. Each of them alone shows little.
function groupCommonNames(tasks, processes, weights) {
  return groupTasks(tasks, processes.flatMap(({ ids }) => ids), weights, ({ comm }) => comm)
    .map((name) => ({ ...name, processCount: groupByProcess(tasks, name.ids, weights).length }))
    .filter(({ processCount }) => processCount >= PROCESSES_OF_A_COMMON_NAME);
}
