/* The flame graph: a tree of frames from the CPU's stack to the reason, the widest first. */
#include "judge/flames.h"

#include "base/chars.h"
#include "base/intern.h"
#include "judge/launch_phrases.h"
#include "render/html/page_data.h"

#define FLAME_BYTES 800000
#define FRAME_NAME_BYTES 160
/* Far more than fit the page. Beyond it, samples stay with the frame above. */
#define MOST_FRAMES 1000000

enum frame_kind {
	ROOT,
	CPU,
	KERNEL,
	CODE,
	REASON,
	FRAME_KINDS
};

static const char *const frame_kinds[FRAME_KINDS + 1] = { "root", "cpu", "kernel", "code",
							  "reason" };

/* `parent` is the number of an earlier row. */
// clang-format off
EUSTALL_ROW(html_frame,
	(int64_t, parent) (const char *, name) (enum frame_kind, kind, frame_kinds)
	(int64_t, kernel) (int64_t, samples) (bool, estimated))
// clang-format on

struct frame {
	uint32_t parent, name;
	enum frame_kind kind;
	int64_t kernel;
	uint64_t samples;
	bool is_estimated;
};

struct tree {
	/** Keys of a parent and a name, numbered as `frames`. */
	struct eustall_intern keys;
	EUSTALL_ARRAY(struct frame) frames;
	struct eustall_intern names;
	/** Pointers to CPU stacks, and the innermost frame of each. */
	struct eustall_intern stacks;
	EUSTALL_ARRAY(uint32_t) stack_ends;
};

static void tree_deinit(struct tree *tree)
{
	eustall_intern_deinit(&tree->keys);
	eustall_intern_deinit(&tree->names);
	eustall_intern_deinit(&tree->stacks);
	free(tree->frames.items);
	free(tree->stack_ends.items);
}

/* Moves `*frame` to its child of this name. */
static struct eustall_error *descend(struct tree *tree, struct eustall_chars name,
				     enum frame_kind kind, int64_t kernel, uint32_t *frame)
{
	uint32_t key[] = { *frame, 0 };
	char text[EUSTALL_HTML_NAME_BYTES];
	size_t size = EUSTALL_MIN(eustall_chars_size(name), sizeof(text) - 1);
	memcpy(text, name.start, size);
	text[size] = '\0';
	EUSTALL_TRY(eustall_intern_add(&tree->names, text, size + 1, &key[1]));
	if (tree->frames.count >= MOST_FRAMES &&
	    eustall_intern_find(&tree->keys, key, sizeof(key)) == EUSTALL_NOT_FOUND)
		return NULL;
	EUSTALL_TRY(eustall_intern_add(&tree->keys, key, sizeof(key), frame));
	while (tree->frames.count <= *frame)
		EUSTALL_TRY(EUSTALL_APPEND(&tree->frames,
					   (struct frame){ key[0], key[1], kind, kernel }));
	return NULL;
}

static struct eustall_phrase phrase_of(struct eustall_chars text)
{
	return eustall_phrase("%.*s", (int)eustall_chars_size(text), text.start);
}

static struct eustall_error *find_stack(struct tree *tree, const char *frames, uint32_t *ret)
{
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&tree->stacks, &frames, sizeof(frames), &index));
	while (tree->stack_ends.count <= index) {
		uint32_t frame = 0;
		for (struct eustall_chars rest = eustall_chars_of(frames);
		     eustall_chars_size(rest);) {
			struct eustall_chars line = eustall_chars_until(&rest, "\n");
			struct eustall_phrase function =
				phrase_of(eustall_chars_until(&line, "\t"));
			struct eustall_phrase file = phrase_of(eustall_chars_until(&line, "\t"));
			struct eustall_phrase name = eustall_phrase_call_site(
				function.text, eustall_unless_empty(file.text),
				strtoll(phrase_of(line).text, NULL, 10));
			EUSTALL_TRY(descend(tree, eustall_chars_of(name.text), CPU, EUSTALL_NULL,
					    &frame));
		}
		EUSTALL_TRY(EUSTALL_APPEND(&tree->stack_ends, frame));
	}
	*ret = tree->stack_ends.items[index];
	return NULL;
}

static struct eustall_error *add_flame(void *context, const struct eustall_flame *flame)
{
	struct tree *tree = context;
	int64_t kernel = EUSTALL_MAX(flame->kernel_id, EUSTALL_PAGE_NO_KERNEL);
	uint32_t frame;
	EUSTALL_TRY(find_stack(tree, flame->cpu_frames, &frame));
	enum frame_kind kind = KERNEL;
	for (struct eustall_chars rest = eustall_chars_of(flame->gpu_frames);
	     eustall_chars_size(rest); kind = CODE)
		EUSTALL_TRY(descend(tree, eustall_chars_until(&rest, ";"), kind, kernel, &frame));
	EUSTALL_TRY(descend(tree, eustall_chars_of(eustall_reasons[flame->reason].name), REASON,
			    kernel, &frame));
	tree->frames.items[frame].samples += flame->samples;
	tree->frames.items[frame].is_estimated |= flame->is_estimated;
	return NULL;
}

/* A parent is older than its children and no narrower, so it comes before them. */
static int compare_frames(const void *left, const void *right, void *frames)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct frame *all = frames;
	return EUSTALL_COMPARE(all[b].samples, all[a].samples) ?: EUSTALL_COMPARE(a, b);
}

struct eustall_error *eustall_html_write_flames(struct eustall_html *page)
{
	struct tree tree EUSTALL_CLEANUP(tree_deinit) = { 0 };
	EUSTALL_TRY(descend(&tree, eustall_chars_of("all"), ROOT, EUSTALL_NULL,
			    &(uint32_t){ EUSTALL_NOT_FOUND }));
	EUSTALL_TRY(eustall_visit_flames(page->run, EUSTALL_BY_LINE, add_flame, &tree));
	size_t count = tree.frames.count;
	uint32_t *order EUSTALL_AUTO(free) = calloc(2 * count + 1, sizeof(*order));
	if (!order)
		return eustall_error_nomem();
	uint32_t *rows = order + count;
	struct frame *frames = tree.frames.items;
	for (size_t i = count; i-- > 1;) {
		order[i] = (uint32_t)i;
		frames[frames[i].parent].samples += frames[i].samples;
		frames[frames[i].parent].is_estimated |= frames[i].is_estimated && frames[i].parent;
	}
	if (count) {
		frames->samples = (uint64_t)eustall_store_overview(page->store)->sums.samples;
		qsort_r(order, count, sizeof(*order), compare_frames, frames);
	}

	int64_t ceiling_bytes = eustall_html_allow(page, FLAME_BYTES);
	eustall_html_begin_table(page, "flames", eustall_html_frame_type());
	for (uint32_t i = 0; i < count; i++) {
		const struct frame *frame = &frames[order[i]];
		rows[order[i]] = i;
		struct eustall_html_frame_row row = { i ? rows[frame->parent] : EUSTALL_NULL,
						      eustall_intern_key(&tree.names, frame->name),
						      frame->kind,
						      frame->kernel,
						      (int64_t)frame->samples,
						      frame->is_estimated };
		if (!eustall_html_row(page, ceiling_bytes, FRAME_NAME_BYTES, &row))
			break;
	}
	eustall_html_end_table(page);
	return NULL;
}
