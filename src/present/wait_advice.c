#include "present/wait_advice.h"

const struct wait_advice *wait_advice_for(enum wait_lack lack)
{
	static const struct wait_advice table[WAIT_LACK_COUNT] = {
		[LACKS_SWITCHES] = { "no-switches",
				     "--off-cpu and --wall cannot time waits, as switches are not recorded",
				     "record as root with `" RECORD_WAITS_COMMAND "`" },
		[LACKS_WAIT_STACKS] = { "no-wait-stacks", "waits are timed, but have no stacks",
					"record as root with -g -e sched:sched_switch" },
		[LACKS_CPU_SAMPLES] = { "no-cpu-samples",
					"--wall has no samples to share out the time on the CPU by",
					"add -e cpu-clock" },
		[LACKS_STATES] = { "no-states", "uninterruptible waits cannot be told from sleep",
				   "record as root with --switch-events -e sched:sched_switch" },
		[LACKS_WAKERS] = { "no-wakers",
				   "--follow-waits and --sort waker do not know who ended a wait",
				   "record as root with --switch-events -e sched:sched_switch -e sched:sched_waking" },
	};

	return &table[lack];
}
