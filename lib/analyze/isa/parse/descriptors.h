/* What the numbers in a send mean. */
#pragma once

#include "isa/instruction.h"

/** The operations of the load-store cache, as its descriptors number them. */
enum eustall_cache_operation {
	EUSTALL_CACHE_LOAD = 0x00,
	EUSTALL_CACHE_STORE = 0x04,
	/* These three are added to a load or a store. */
	EUSTALL_CACHE_STRIDED = 1,
	EUSTALL_CACHE_QUAD = 2,
	EUSTALL_CACHE_RECTANGLE = 3,
	EUSTALL_CACHE_FIRST_ATOMIC = 0x08,
	EUSTALL_CACHE_LOAD_STATUS = 0x1b,
	EUSTALL_CACHE_FENCE = 0x1f,
};

/** A request to the load-store cache, whether a descriptor encodes it or a mnemonic spells it. */
struct eustall_cache_request {
	unsigned operation;
	/** 0 if unknown. */
	uint8_t value_bytes, address_bytes;
	uint8_t vector_length;
	/** Of a quad: x, y, z and w. */
	uint8_t channels;
	bool is_transposed, is_vnni;
};

/*
 * These fill in what the message does. Its unit, its registers and what else the text names must be
 * set.
 */
void eustall_describe_request(const struct eustall_cache_request *request,
			      struct eustall_message *message);

struct eustall_descriptors {
	uint32_t main, extended;
	/** Of the data ports. */
	uint8_t port;
};

/** For send and sendc. */
void eustall_describe_send(const struct eustall_descriptors *descriptors,
			   struct eustall_message *message);

/** For Xe3p's sendg and its kin. */
void eustall_describe_sendg(uint64_t descriptor, struct eustall_message *message);

/** For any message, as the last step. */
void eustall_describe_unit(struct eustall_message *message);
