/* What the steps share. README.md describes them. Nothing is read back, so memory has no data. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "../../programs/script.h"
#include "steps.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define UNUSED __attribute__((unused))
#define CHECK(call) REQUIRE((call) >= VK_SUCCESS)
/** A function of the current device that the loader may not export. */
#define look_up(name) ((PFN_##name)vkGetDeviceProcAddr(device()->handle, #name))

enum {
	MAX_WORDS = 72,
	MAX_STAGES = 5,
	MAX_BINDINGS = 16,
	IMAGE_SIZE = 256
};
#define IMAGE_FORMAT VK_FORMAT_R8G8B8A8_UNORM

/* words.c: a step's argument, cut at its commas. */

struct words {
	char text[4096];
	/** Ended by NULL. */
	const char *list[MAX_WORDS + 1];
};

void split(const char *argument, struct words *ret);
bool has_word(const struct words *words, const char *word);
/** What follows "KEY=" in the word, or NULL. */
const char *value_in(const char *word, const char *key);
const char *value_of(const struct words *words, const char *key);
uint32_t number_of(const struct words *words, const char *key, uint32_t fallback);
uint32_t number_at(const struct words *words, int index, uint32_t fallback);
/** The bits of an integer, or of a float if it has a point. */
uint32_t bits_of(const char *number);

/* allocators.c */

enum owner {
	OF_INSTANCE,
	OF_DEVICE,
	OF_OBJECT,
	OWNER_COUNT
};

/** NULL without the word "allocator". */
const VkAllocationCallbacks *allocator_for(const struct words *words, enum owner owner);

/* device.c */

struct device {
	VkDevice handle;
	const VkAllocationCallbacks *allocator;
	VkQueue queue;
	/** For the queue and the lists. It is recursive. */
	pthread_mutex_t lock;
	uint32_t push_bytes;
	bool has_addresses;
	VkPipelineCache cache;
	VkSemaphore timeline;
	uint64_t signalled;
	struct resources *resources;
	struct layout *layouts;
	struct object *objects;
};

/** The current one, which is made if there is none. */
struct device *device(void);

/* objects.c: what a script has given an id, on the current device. */

struct object {
	struct object *next;
	char id[64];
	const VkAllocationCallbacks *allocator;

	const struct layout *layout;
	VkShaderStageFlags stages;
	VkPipeline pipeline;
	int shader_count;
	VkShaderEXT shaders[MAX_STAGES];
	VkShaderStageFlagBits shader_stages[MAX_STAGES];

	/** Each command buffer has a pool of its own, so that threads share none. */
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkCommandBufferUsageFlags usage;
	bool is_recording, is_rendering;
};

struct object *add_object(const char *id);
/** NULL if there is none. */
struct object *find_object(const char *id);
struct object *get_object(const char *id);
void destroy_object(struct object *object);
void set_name(VkObjectType type, void *handle, const char *name);

/* spirv.c */

struct bindings {
	uint32_t used;
	VkDescriptorType types[MAX_BINDINGS];
};

/** The files among a step's words, and the specialization constants that they all get. */
struct sources {
	int count;
	struct source {
		uint32_t *code;
		size_t size;
		VkShaderStageFlagBits stage;
		const char *entry;
	} list[MAX_STAGES];
	VkShaderStageFlags stages;
	struct bindings bindings;
	VkSpecializationInfo constants;
	VkSpecializationMapEntry entries[MAX_WORDS];
	uint32_t values[MAX_WORDS];
};

void read_sources(const struct words *words, struct sources *ret);
void free_sources(struct sources *sources);

/* resources.c */

enum image_use {
	TO_RENDER,
	TO_READ,
	IMAGE_COUNT
};

struct image {
	VkImage handle;
	VkImageView view;
	VkDeviceMemory memory;
};

enum {
	BUFFER_BYTES = 1 << 20
};

/** One buffer serves every purpose. It, the images and the sampler are made at their first use. */
VkBuffer the_buffer(void);
const struct image *the_image(enum image_use use);
VkSampler the_sampler(void);
void destroy_resources(void);

/* layouts.c */

struct layout {
	struct layout *next;
	struct bindings bindings;
	VkPushConstantRange push_range;
	VkDescriptorSetLayout set_layout;
	VkPipelineLayout handle;
	VkDescriptorPool pool;
	VkDescriptorSet set;
};

const struct layout *layout_for(const struct bindings *bindings);
void destroy_layouts(void);

/* graphics.c */

extern const VkPipelineRenderingCreateInfo image_formats;
/** Fills in all but the flags, the stages and the layout. */
void set_fixed_state(VkGraphicsPipelineCreateInfo *info, VkShaderStageFlags stages);
/** The same state, for shader objects. */
void set_dynamic_state(VkCommandBuffer commands, VkShaderStageFlags stages);

/* shader_objects.c */

void bind_shaders(VkCommandBuffer commands, const struct object *object);

/* commands.c: each of these begins the thread's current command buffer if that is needed. */

VkCommandBuffer recording(void);
VkCommandBuffer inside_rendering(void);
VkCommandBuffer outside_rendering(void);
/** Records into the command buffer of this id from now on, and returns the id before. */
const char *switch_commands(const char *id);
