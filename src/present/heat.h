/* From these shares on, a figure is coloured, as in perf. */
#pragma once

#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5
