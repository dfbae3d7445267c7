#pragma once

#include "render/json_writer.h"
#include "view/summary.h"

/** As members of the object that is open. They are null if it is not known. */
void eustall_json_summary(struct eustall_json *json, const struct eustall_summary *summary);
