/* One entry point's steps, their costs and its part of the arena, as data for a report. */
#ifndef TFCC_DRIVER_REPORTS_SCHEDULE_JSON_H
#define TFCC_DRIVER_REPORTS_SCHEDULE_JSON_H

#include "lower/schedule/steps.h"
#include "support/json.h"

/* Adds them to the open object. docs/report.md lists them. */
void add_schedule_members(struct json *json, const struct hlo_entry *entry,
                          const struct schedule *schedule, int64_t state_bytes,
                          const struct target *target);

#endif
