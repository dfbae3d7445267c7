/* One datagram each way stands for one system call, or for one order to the hardware. */
#pragma once

enum call_kind {
	/** Only lets the kernel process notice that the stream was closed. */
	CALL_NOTHING,
	CALL_DEVICE_IOCTL,
	CALL_STREAM_IOCTL,
	CALL_READ,
	CALL_BUSY_CYCLES,
	CALL_ORDER,
};

/** The answer is a long: the result, or a negative errno. */
struct call {
	unsigned long kind;
	/** The request of an ioctl, or the size of a read. */
	unsigned long number;
	/** In the caller's memory. */
	void *address;
	unsigned long file_flags;
	char order[96];
};
