#include "symbols/disassembler.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "base/chars.h"
#include "symbols/asm_directory.h"
#include "symbols/iga.h"

struct eustall_disassembler {
	struct eustall_iga iga;
	/** NULL unless one was given. */
	struct eustall_asm_directory *dumps;
	bool needed_dumps;
};

struct eustall_error *eustall_disassembler_create(const char *asm_directory,
						  struct eustall_disassembler **ret)
{
	struct eustall_disassembler *disassembler EUSTALL_AUTO(eustall_disassembler_destroy) =
		calloc(1, sizeof(*disassembler));
	if (!disassembler)
		return eustall_error_nomem();
	eustall_iga_init(&disassembler->iga);
	if (asm_directory)
		EUSTALL_TRY(eustall_asm_directory_open(asm_directory, &disassembler->dumps));
	*ret = EUSTALL_TAKE(disassembler);
	return NULL;
}

void eustall_disassembler_destroy(struct eustall_disassembler *disassembler)
{
	if (!disassembler)
		return;
	eustall_iga_deinit(&disassembler->iga);
	eustall_asm_directory_close(disassembler->dumps);
	free(disassembler);
}

const struct eustall_asm_directory *
eustall_disassembler_dumps(struct eustall_disassembler *disassembler)
{
	disassembler->needed_dumps = true;
	return disassembler->dumps;
}

bool eustall_disassembler_has_unused_dumps(const struct eustall_disassembler *disassembler)
{
	return disassembler->dumps && !disassembler->needed_dumps;
}

static struct eustall_error *explain_library(enum eustall_iga_outcome outcome,
					     const struct eustall_family *family,
					     struct eustall_listing *listing)
{
	if (!family)
		return eustall_listing_hint(listing, "unknown_gpu", "");
	switch (outcome) {
	case EUSTALL_IGA_MISSING:
		return eustall_listing_hint(listing, "disassembler_missing", "");
	case EUSTALL_IGA_TOO_OLD:
		return eustall_listing_hint(listing, "disassembler_too_old", family->name);
	case EUSTALL_IGA_NOT_STARTED:
		return eustall_listing_hint(listing, "disassembler_not_started", "");
	default:
		return eustall_listing_hint(listing, "disassembler_failed", "");
	}
}

static struct eustall_error *use_dumps(const struct eustall_asm_directory *dumps,
				       const uint8_t *code, struct eustall_listing *listing)
{
	static const char *const problems[] = {
		[EUSTALL_DUMP_NONE] = "dump_missing",
		[EUSTALL_DUMP_STALE] = "dump_stale",
		[EUSTALL_DUMP_AMBIGUOUS] = "dump_ambiguous",
	};
	enum eustall_dump_match match;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_asm_directory_decode(dumps, code, listing, &match);
	if (eustall_error_is_nomem(error))
		return EUSTALL_TAKE(error);
	if (error)
		return eustall_listing_hint(listing, "dumps_unreadable", error->message);
	if (match == EUSTALL_DUMP_MATCHED)
		return NULL;
	return eustall_listing_hint(listing, problems[match], "");
}

static struct eustall_error *use_recorded(const struct eustall_recorded_text *recorded,
					  const struct eustall_code_section *section,
					  struct eustall_listing *listing)
{
	struct eustall_digest code = eustall_digest_of(section->code, section->size_bytes);
	struct eustall_cursor texts = { 0 };
	EUSTALL_TRY(recorded->find(recorded->context, &code, &texts));
	struct eustall_cursor trial = texts;
	for (size_t i = 0; i < listing->instructions.count; i++)
		eustall_cursor_string(&trial);
	for (size_t i = 0;
	     !trial.failed && trial.offset == trial.size && i < listing->instructions.count; i++) {
		listing->instructions.items[i].text = strdup(eustall_cursor_string(&texts));
		if (!listing->instructions.items[i].text)
			return eustall_error_nomem();
	}
	return NULL;
}

/* The library comes first, because it may be newer than the capture node's. */
struct eustall_error *eustall_disassemble(struct eustall_disassembler *disassembler,
					  const struct eustall_family *family,
					  const struct eustall_code_section *section,
					  const struct eustall_recorded_text *recorded,
					  struct eustall_listing *listing)
{
	const uint8_t *code = section->code;
	const struct eustall_listed_instruction *first = listing->instructions.items;
	enum eustall_iga_outcome outcome = EUSTALL_IGA_BAD_CODE;
	if (family)
		EUSTALL_TRY(
			eustall_iga_decode(&disassembler->iga, family, code, listing, &outcome));
	if (!first->text && recorded)
		EUSTALL_TRY(use_recorded(recorded, section, listing));
	if (!first->text && disassembler->dumps)
		EUSTALL_TRY(use_dumps(eustall_disassembler_dumps(disassembler), code, listing));
	return first->text ? NULL : explain_library(outcome, family, listing);
}

struct eustall_error *eustall_disassemble_code(struct eustall_disassembler *disassembler,
					       struct eustall_elf_target target,
					       const uint8_t *code, size_t size,
					       struct eustall_buffer *texts)
{
	const struct eustall_family *family = eustall_family_find(target.core, target.product);
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_listing_create(&listing));
	EUSTALL_TRY(eustall_listing_split(listing, code, (uint32_t)size));
	enum eustall_iga_outcome outcome = EUSTALL_IGA_BAD_CODE;
	if (family && listing->instructions.count)
		EUSTALL_TRY(
			eustall_iga_decode(&disassembler->iga, family, code, listing, &outcome));
	for (size_t i = 0; outcome == EUSTALL_IGA_DECODED && i < listing->instructions.count; i++)
		eustall_buffer_put_string(texts, listing->instructions.items[i].text);
	return NULL;
}

void eustall_disassembler_prefer(const char *folders)
{
	for (struct eustall_chars rest = eustall_chars_of(folders ?: "");
	     eustall_chars_size(rest);) {
		struct eustall_chars folder = eustall_chars_until(&rest, ":");
		char path[PATH_MAX];
		snprintf(path, sizeof(path), "%.*s/" EUSTALL_IGA_LIBRARY,
			 (int)eustall_chars_size(folder), folder.start);
		if (eustall_chars_size(folder) && dlopen(path, RTLD_NOW))
			return;
	}
}
