/* What the name in a mapping record stands for. */
#pragma once

#include "locate/binary_set.h"
#include "process/space.h"

struct mapping user_mapping(struct binary_set *binaries, const struct record *record);
/* Empty for the core kernel, which holds every kernel address that nothing else does. */
struct mapping kernel_mapping(struct binary_set *binaries, const struct record *record);
struct mapping ksymbol_mapping(struct binary_set *binaries, const struct ksymbol_record *ksymbol);
