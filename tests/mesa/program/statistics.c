/* Prints what the driver says of a pipeline's programs, as a line of JSON for each. */
#include "program.h"

static void print_statistics(VkPipeline pipeline, uint32_t index)
{
	VkPipelineExecutableInfoKHR info = { TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
					     .pipeline = pipeline, .executableIndex = index };
	VkPipelineExecutableStatisticKHR all[64];
	uint32_t count = COUNT(all);
	for (uint32_t i = 0; i < count; i++)
		all[i] = (VkPipelineExecutableStatisticKHR){ TYPE(
			PIPELINE_EXECUTABLE_STATISTIC_KHR) };
	CHECK(look_up(vkGetPipelineExecutableStatisticsKHR)(device()->handle, &info, &count, all));
	for (uint32_t i = 0; i < count; i++)
		if (all[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
			printf(", \"%s\": %lu", all[i].name, all[i].value.u64);
}

void step_statistics(const char *id)
{
	VkPipelineInfoKHR info = { TYPE(PIPELINE_INFO_KHR), .pipeline = get_object(id)->pipeline };
	VkPipelineExecutablePropertiesKHR all[16];
	uint32_t count = COUNT(all);
	for (uint32_t i = 0; i < count; i++)
		all[i] = (VkPipelineExecutablePropertiesKHR){ TYPE(
			PIPELINE_EXECUTABLE_PROPERTIES_KHR) };
	CHECK(look_up(vkGetPipelineExecutablePropertiesKHR)(device()->handle, &info, &count, all));
	for (uint32_t i = 0; i < count; i++) {
		printf("{\"id\": \"%s\", \"stages\": %u, \"width\": %u", id, all[i].stages,
		       all[i].subgroupSize);
		print_statistics(info.pipeline, i);
		puts("}");
	}
	fflush(stdout);
}
