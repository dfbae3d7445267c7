/* Why the samples of a stretch of time are missing. */
#pragma once

enum eustall_loss_cause {
	EUSTALL_LOSS_OVERFLOW,
	EUSTALL_LOSS_RESET,
	EUSTALL_LOSS_BACKLOG,
	EUSTALL_LOSS_DAMAGE,
	EUSTALL_LOSS_TRUNCATION,
	EUSTALL_LOSS_RESTART,
	/** There may have been a reset. */
	EUSTALL_LOSS_SUSPECT,
	EUSTALL_LOSS_CAUSES
};
