/* The words for what a recording lacks for --off-cpu, --wall and --follow-waits. */
#pragma once

#include "pipeline/waits/source.h"

struct wait_advice {
	const char *cause; /* One word for programs. */
	const char *problem, *remedy;
};

const struct wait_advice *wait_advice_for(enum wait_lack lack);
