/*
 * The specification asks for a feature, and for a flag on each pipeline. But the flag changes the
 * key in Mesa's cache, and Mesa answers without either. A validation layer would object.
 */
#include "hook/vulkan/statistics.h"

#include <string.h>

#include "base/macros.h"
#include "gpu/family.h"
#include "hook/mesa/driver.h"
#include "hook/vulkan/objects.h"

#define MAX_EXECUTABLES 12
#define MAX_STATISTICS 48

struct figures {
	int64_t spills, scratch_bytes, local_memory_bytes, registers;
};

void eustall_vk_find_statistics(struct eustall_vk_device *device)
{
	struct eustall_vk_functions *next = &device->next;
	PFN_vkVoidFunction queries[] = {
		next->GetDeviceProcAddr(device->handle, "vkGetPipelineExecutablePropertiesKHR"),
		next->GetDeviceProcAddr(device->handle, "vkGetPipelineExecutableStatisticsKHR"),
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(queries); i++) {
		struct dl_phdr_info library;
		if (!eustall_hook_find_library(queries[i], &library) ||
		    strcmp(basename(library.dlpi_name), EUSTALL_HOOK_VULKAN_DRIVER) != 0)
			return;
	}
	next->GetPipelineExecutablePropertiesKHR = (void *)queries[0];
	next->GetPipelineExecutableStatisticsKHR = (void *)queries[1];
}

static struct figures read_figures(const struct eustall_vk_device *device, VkPipeline pipeline,
				   uint32_t index, VkPipelineExecutableStatisticKHR *statistics)
{
	const VkPipelineExecutableInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
						   NULL, pipeline, index };
	uint32_t count = MAX_STATISTICS;
	for (uint32_t i = 0; i < count; i++) {
		statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
		statistics[i].pNext = NULL;
	}
	if (device->next.GetPipelineExecutableStatisticsKHR(device->handle, &info, &count,
							    statistics) < 0)
		count = 0;
	struct figures figures = { -1, -1, -1, -1 };
	for (const VkPipelineExecutableStatisticKHR *one = statistics; one < statistics + count;
	     one++) {
		if (one->format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
			continue;
		int64_t value = (int64_t)one->value.u64;
		if (strcasecmp(one->name, "Spills") == 0 ||
		    strcasecmp(one->name, "Spill Count") == 0)
			figures.spills = value;
		else if (strcasecmp(one->name, "Scratch Memory Size") == 0)
			figures.scratch_bytes = value;
		else if (strcasecmp(one->name, "Workgroup Memory Size") == 0)
			figures.local_memory_bytes = value;
		else if (strcasecmp(one->name, "GRF registers") == 0)
			figures.registers = value;
	}
	return figures;
}

/* What the instructions have settled stands. A shader's programs share one size of scratch. */
static void add_figures(struct figures figures, union eustall_quantity_values *quantities)
{
	if (quantities->spill_bytes < 0)
		quantities->spill_bytes = figures.spills ? figures.scratch_bytes : 0;
	if (figures.local_memory_bytes > 0)
		quantities->local_memory_bytes = figures.local_memory_bytes;
	if (quantities->registers < 0 && figures.registers > 0)
		quantities->registers = eustall_allotted_registers(figures.registers);
}

/* The executables of a stage are in the order of its programs. */
static void add_stage(struct eustall_hook_shader *shader, enum eustall_stage stage,
		      const VkPipelineExecutablePropertiesKHR *executables,
		      const struct figures *figures, uint32_t count)
{
	uint32_t matches[MAX_EXECUTABLES], match_count = 0;
	for (uint32_t i = 0; i < count; i++)
		if (eustall_vk_stage_of(executables[i].stages) == stage)
			matches[match_count++] = i;
	shader->has_statistics = true;
	for (uint32_t i = 0; match_count == shader->program_count && i < match_count; i++)
		add_figures(figures[matches[i]], &shader->programs[i].quantities);
}

static bool lacks_statistics(const struct eustall_hook_shader *shader)
{
	bool is_known = true;
	for (uint32_t i = 0; shader && !shader->has_statistics && i < shader->program_count; i++) {
		const union eustall_quantity_values *known = &shader->programs[i].quantities;
		is_known &= known->spill_bytes >= 0 && known->local_memory_bytes >= 0 &&
			    known->registers >= 0;
	}
	return !is_known;
}

void eustall_vk_read_statistics(const struct eustall_vk_device *device, VkPipeline pipeline)
{
	if (!device->next.GetPipelineExecutableStatisticsKHR)
		return;
	bool is_needed = false;
	eustall_hook_lock_mesa();
	/* The program cannot destroy what it has not been given yet. */
	const struct eustall_vk_object *object =
		eustall_vk_find_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
	for (int stage = 0; object && stage < EUSTALL_STAGE_COUNT; stage++)
		is_needed |= lacks_statistics(object->shaders[stage]);
	eustall_hook_unlock_mesa();
	if (!is_needed)
		return;

	/* A thread's stack may be small. */
	struct {
		VkPipelineExecutablePropertiesKHR executables[MAX_EXECUTABLES];
		VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
	} * room EUSTALL_AUTO(free) = malloc(sizeof(*room));
	uint32_t count = MAX_EXECUTABLES;
	for (uint32_t i = 0; room && i < count; i++) {
		room->executables[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
		room->executables[i].pNext = NULL;
	}
	const VkPipelineInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline };
	if (!room || device->next.GetPipelineExecutablePropertiesKHR(
			     device->handle, &info, &count, room->executables) != VK_SUCCESS)
		return;
	struct figures figures[MAX_EXECUTABLES];
	for (uint32_t i = 0; i < count; i++)
		figures[i] = read_figures(device, pipeline, i, room->statistics);

	eustall_hook_lock_mesa();
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++)
		if (lacks_statistics(object->shaders[stage]))
			add_stage(object->shaders[stage], stage, room->executables, figures, count);
	eustall_hook_unlock_mesa();
}
