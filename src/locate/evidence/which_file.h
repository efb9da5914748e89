/*
 * Which file ran: the one decision for a program or library, from all the evidence.
 *
 * A build id in the mapping record is proof. One in the recording's table is nearly so: the
 * recorder read it afterwards, from whatever file the path led to by then. On the recording machine
 * the device and inode are proof too. docs/finding-binaries.md has the rules as a table.
 */
#pragma once

#include "locate/locate.h"

void locate_file(const struct sought *sought, struct located *found);
