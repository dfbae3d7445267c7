/*
 * The numbers that describe a kernel. Its row in the store, the reading of .ze_info and every
 * report follow from this list. ARCHITECTURE.md tells how to add one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** How text shows a quantity. Its columns come in this order, and then in that of the list. */
enum eustall_printer {
	EUSTALL_PRINT_COUNT,
	/** As a part of the next quantity in the list: 4/8, or 4 of 8. */
	EUSTALL_PRINT_PART,
	/** Nothing for 0. */
	EUSTALL_PRINT_BYTES,
	EUSTALL_PRINTERS
};

enum eustall_csv_place {
	EUSTALL_CSV_NOWHERE,
	/** Scripts count columns, so no further one can go here. */
	EUSTALL_CSV_BEFORE_LAUNCHES,
	EUSTALL_CSV_AT_END,
};

/** A report shows a quantity only if its member here is set. */
struct eustall_quantity {
	/** Of its field, its column in SQL and in CSV, and its key in JSON. */
	const char *name;
	/** Under execution_env. Without one, the code that knows the quantity sets it. */
	const char *ze_info_key;
	bool in_json;
	enum eustall_csv_place csv;
	const char *text_heading, *page_heading;
	enum eustall_printer printer;
	/** In annotate, the words before and after the number. */
	const char *words[2];
};

// clang-format off
#define EUSTALL_QUANTITIES(X) \
	X(size_bytes, .in_json = true) \
	X(simd_width, .ze_info_key = "simd_size", .in_json = true, \
	  .csv = EUSTALL_CSV_BEFORE_LAUNCHES, .text_heading = "SIMD", .page_heading = "SIMD", \
	  .words = { "SIMD", "" }) \
	X(registers, .ze_info_key = "grf_count", .in_json = true, \
	  .csv = EUSTALL_CSV_BEFORE_LAUNCHES, .text_heading = "Registers", \
	  .page_heading = "Registers", .words = { "", " registers" }) \
	X(spill_bytes, .ze_info_key = "spill_size", .in_json = true, \
	  .csv = EUSTALL_CSV_BEFORE_LAUNCHES, .text_heading = "Spills", \
	  .page_heading = "Spill bytes", .printer = EUSTALL_PRINT_BYTES, \
	  .words = { "", " bytes of spills" }) \
	X(local_memory_bytes, .ze_info_key = "slm_size", .in_json = true, \
	  .csv = EUSTALL_CSV_BEFORE_LAUNCHES, .text_heading = "Local", \
	  .page_heading = "Local bytes", .printer = EUSTALL_PRINT_BYTES, \
	  .words = { "", " bytes of local memory" }) \
	/* What the register count leaves, and what the GPU has. */ \
	X(threads_per_eu, .ze_info_key = "eu_thread_count", .in_json = true, \
	  .csv = EUSTALL_CSV_BEFORE_LAUNCHES, .text_heading = "Threads/EU", \
	  .page_heading = "Threads/EU", .printer = EUSTALL_PRINT_PART, \
	  .words = { "", " threads per EU" }) \
	X(max_threads_per_eu, .in_json = true) \
	/* The work-group size that it requires. */ \
	X(group_x) \
	X(group_y) \
	X(group_z) \
	/* How much of the payload comes in a register. */ \
	X(inline_payload_bytes, .ze_info_key = "inline_data_payload_size") \
	X(barrier_count, .ze_info_key = "barrier_count", .in_json = true) \
	/* Only a shader has these, whose enums are in gpu/stage.h. */ \
	X(stage, .ze_info_key = "shader_stage") \
	X(shader_source, .ze_info_key = "shader_source") \
	/* How many dimensions of the local ids the GPU writes into r1 and up. The inline payload follows. */ \
	X(id_registers, .ze_info_key = "id_registers") \
	/* 1 if lanes go through a group with x fastest, then y, then z. */ \
	X(linear_walk, .ze_info_key = "linear_walk") \
	/* 1 if the first 8 bytes of its first launch's inline payload pointed to the driver's state. */ \
	X(points_to_payload, .ze_info_key = "points_to_payload")

#define EUSTALL_QUANTITY_MEMBER(name, ...) int64_t name;
// clang-format on

enum {
	EUSTALL_QUANTITY_COUNT =
		sizeof(struct { EUSTALL_QUANTITIES(EUSTALL_QUANTITY_MEMBER) }) / sizeof(int64_t)
};

extern const struct eustall_quantity eustall_quantities[EUSTALL_QUANTITY_COUNT];

/** One kernel's, by name or in the order of the list. Negative where unknown. */
union eustall_quantity_values {
	struct {
		EUSTALL_QUANTITIES(EUSTALL_QUANTITY_MEMBER)
	};
	int64_t of[EUSTALL_QUANTITY_COUNT];
};

union eustall_quantity_values eustall_quantities_unknown(void);
