#pragma once

/*
 * Sets malloc up for a program that runs for a fraction of a second, where faulting pages in costs
 * a tenth of the time. Call it first in main().
 */
void heap_prepare(void);
