/* Finding the vdso, which is no file on the target. */
#pragma once

#include "locate/locate.h"

void locate_vdso(const struct sought *sought, struct located *found);
