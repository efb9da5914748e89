#pragma once

#include "api/reperf.h"
#include "profile/profile.h"

struct reperf_profile {
	struct profile *tables;
};
