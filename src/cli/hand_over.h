/* Standing in for perf: the commands that stay perf's are run by the real one. */
#pragma once

/*
 * Replaces this process with the perf on PATH, if the command line is one of perf's jobs. It
 * returns if it is not, or if there is no perf. Call it before anything about the process is
 * changed.
 */
void hand_over_to_perf(int argc, char **argv);
