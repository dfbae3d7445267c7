/* What a recorder wants the readers of a report to know. The values are stored in traces. */
#pragma once

enum eustall_trace_notice {
	/** Format version 1 has only these. */
	EUSTALL_TRACE_NOTICE_OTHER = 0,
	EUSTALL_TRACE_NOTICE_GPU_SKIPPED = 1,
};
