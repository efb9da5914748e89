/*
 * When the samples were taken, for the web report. Time is cut into steps of one length, and each
 * host's steps are counted from the one with its first sample. web/history.js reads it.
 */
#pragma once

#include "export/html/page.h"

/* Writes the member "timeline", unless the samples have no times. */
void html_timeline_write(struct html_page *page);
