/* What a recorder wants the readers of a report to know. The values are stored in traces. */
#pragma once

enum eustall_trace_notice {
	/** The detail is a whole sentence. Format version 1 has only these. */
	EUSTALL_TRACE_NOTICE_SENTENCE = 0,
	/** Other users of the GPU could not be listed. Detail: why. */
	EUSTALL_TRACE_NOTICE_CLIENTS_UNSEEN = 1,
	/** A GPU was not recorded. Detail: its name and PCI address, ": ", and why. */
	EUSTALL_TRACE_NOTICE_GPU_SKIPPED = 2,
	/** The driver turns sampling off on the chip of the event's stream. */
	EUSTALL_TRACE_NOTICE_SAMPLING_OFF = 3,
};
