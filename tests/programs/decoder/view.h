/* libiga64's own view of a kernel. No package of today's library ships its header, kv.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum iga_kind {
	IGA_DIRECT = 1,
	IGA_MACRO,
	IGA_INDIRECT,
	IGA_IMMEDIATE,
	IGA_LABEL
};
enum iga_file {
	IGA_NULL = 1,
	IGA_ADDRESS,
	IGA_ACCUMULATOR,
	IGA_FLAG = 5,
	IGA_SCALAR = 9,
	IGA_GENERAL = 18,
};
enum iga_token {
	IGA_NO_TOKEN,
	IGA_TAKES,
	IGA_AWAITS_SOURCES,
	IGA_AWAITS_RESULT
};
enum iga_option {
	IGA_COMPACTED = 3,
	IGA_END_OF_THREAD
};

struct iga_scoreboard {
	uint32_t pipe, token_use, distance, token;
	/** For what later versions add. */
	uint32_t rest[12];
};

#define IGA_AT void *, int32_t
#define IGA_FUNCTIONS(X)                                                                       \
	X(void *, kv_create, uint32_t, const void *, size_t, int *, char *, size_t, uint32_t)  \
	X(void, kv_delete, void *)                                                             \
	X(int, iga_opspec_from_op, uint32_t, uint32_t, void **)                                \
	X(int, iga_opspec_enumerate, uint32_t, void **, size_t *)                              \
	X(int, iga_opspec_mnemonic, void *, char *, size_t *)                                  \
	X(int32_t, kv_get_inst_size, IGA_AT)                                                   \
	X(uint32_t, kv_get_opcode, IGA_AT)                                                     \
	X(int, kv_get_subfunction, IGA_AT, uint32_t *)                                         \
	X(bool, kv_has_inst_opt, IGA_AT, uint32_t)                                             \
	X(uint32_t, kv_get_inst_targets, IGA_AT, int32_t *)                                    \
	X(size_t, kv_get_inst_syntax, IGA_AT, char *, size_t, uint32_t, void *, void *)        \
	X(uint32_t, kv_get_execution_size, IGA_AT)                                             \
	X(uint32_t, kv_get_channel_offset, IGA_AT)                                             \
	X(uint32_t, kv_get_mask_control, IGA_AT)                                               \
	X(uint32_t, kv_get_predicate, IGA_AT)                                                  \
	X(uint32_t, kv_get_is_inverse_predicate, IGA_AT)                                       \
	X(uint32_t, kv_get_flag_modifier, IGA_AT)                                              \
	X(int32_t, kv_get_flag_register, IGA_AT)                                               \
	X(int32_t, kv_get_flag_sub_register, IGA_AT)                                           \
	X(bool, kv_get_swsb_info, IGA_AT, uint32_t, struct iga_scoreboard *)                   \
	X(int32_t, kv_get_has_destination, IGA_AT)                                             \
	X(uint32_t, kv_get_destination_register_kind, IGA_AT)                                  \
	X(uint32_t, kv_get_destination_register_type, IGA_AT)                                  \
	X(uint32_t, kv_get_destination_data_type, IGA_AT)                                      \
	X(int32_t, kv_get_destination_register, IGA_AT)                                        \
	X(int32_t, kv_get_destination_sub_register, IGA_AT)                                    \
	X(int32_t, kv_get_destination_region, IGA_AT, uint32_t *)                              \
	X(int32_t, kv_get_destination_indirect_imm_off, IGA_AT, int16_t *)                     \
	X(uint32_t, kv_get_destination_modifier, IGA_AT)                                       \
	X(int32_t, kv_get_number_sources, IGA_AT)                                              \
	X(uint32_t, kv_get_source_register_kind, IGA_AT, uint32_t)                             \
	X(uint32_t, kv_get_source_register_type, IGA_AT, uint32_t)                             \
	X(uint32_t, kv_get_source_data_type, IGA_AT, uint32_t)                                 \
	X(int32_t, kv_get_source_register, IGA_AT, uint32_t)                                   \
	X(int32_t, kv_get_source_sub_register, IGA_AT, uint32_t)                               \
	X(int32_t, kv_get_source_region, IGA_AT, uint32_t, uint32_t *, uint32_t *, uint32_t *) \
	X(int32_t, kv_get_source_immediate, IGA_AT, uint32_t, uint64_t *)                      \
	X(int32_t, kv_get_source_indirect_imm_off, IGA_AT, uint32_t, int16_t *)                \
	X(uint32_t, kv_get_source_modifier, IGA_AT, uint32_t)                                  \
	X(int, kv_get_message_sfid, IGA_AT, int32_t *)                                         \
	X(uint32_t, kv_get_message_len, IGA_AT, uint32_t *, uint32_t *, uint32_t *)            \
	X(int, kv_get_inst_msg_info, IGA_AT, bool *, bool *, bool *)                           \
	X(uint32_t, kv_get_send_descs, IGA_AT, uint32_t *, uint32_t *)                         \
	X(int, kv_get_sendg_desc, IGA_AT, uint64_t *)

#define IGA_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);

struct view {
	IGA_FUNCTIONS(IGA_MEMBER)
	void *kernel;
	uint32_t platform;
	/** Of the instruction that is asked about. */
	int32_t offset;
};

#define ASK(view, name, ...) (view)->kv_##name((view)->kernel, (view)->offset, ##__VA_ARGS__)

/** Exits if the library is missing, or cannot decode the code. */
void view_init(struct view *view, uint32_t platform, const uint8_t *code, size_t size_bytes);
void view_deinit(struct view *view);

/* These come from the library's table of opcodes, and are valid until the next call. */
const char *view_mnemonic_of(const struct view *view, void *opcode);
const char *view_mnemonic(const struct view *view);
