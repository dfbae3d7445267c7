#include "symbols/disassembler.h"

#include <errno.h>

#include "symbols/asm_directory.h"
#include "symbols/iga.h"

struct eustall_disassembler {
	struct eustall_iga iga;
	/** NULL unless one was given. */
	struct eustall_asm_directory *dumps;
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

/* The library comes first, because its text is made from the very bytes that ran. */
struct eustall_error *eustall_disassemble(struct eustall_disassembler *disassembler,
					  const struct eustall_family *family, const uint8_t *code,
					  struct eustall_listing *listing)
{
	const struct eustall_instruction *first = listing->instructions.items;
	enum eustall_iga_outcome outcome = EUSTALL_IGA_BAD_CODE;
	if (family)
		EUSTALL_TRY(
			eustall_iga_decode(&disassembler->iga, family, code, listing, &outcome));
	if (!first->text && disassembler->dumps)
		EUSTALL_TRY(use_dumps(disassembler->dumps, code, listing));
	return first->text ? NULL : explain_library(outcome, family, listing);
}
