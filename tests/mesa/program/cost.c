/* The steps of the benchmark. Each prints nanoseconds of the thread's CPU time for one item. */
#include <time.h>

#include "program.h"

static uint64_t now_ns(void)
{
	struct timespec time;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

/* With its modules, since a layer may put its work there. */
static VkPipeline make_pipeline(const struct sources *sources, VkPipelineLayout layout,
				uint32_t constant)
{
	VkDevice handle = device()->handle;
	VkSpecializationInfo constants = { 1, &(VkSpecializationMapEntry){ 0, 0, 4 }, 4,
					   &constant };
	VkPipelineShaderStageCreateInfo stages[MAX_STAGES] = { 0 };
	for (int i = 0; i < sources->count; i++) {
		const struct source *source = &sources->list[i];
		VkShaderModuleCreateInfo code = { TYPE(SHADER_MODULE_CREATE_INFO),
						  .codeSize = source->size, .pCode = source->code };
		stages[i] = (VkPipelineShaderStageCreateInfo){
			TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
			.stage = source->stage,
			.pName = source->entry,
			.pSpecializationInfo = &constants,
		};
		CHECK(vkCreateShaderModule(handle, &code, NULL, &stages[i].module));
	}
	VkPipeline pipeline;
	if (sources->stages == VK_SHADER_STAGE_COMPUTE_BIT) {
		VkComputePipelineCreateInfo info = { TYPE(COMPUTE_PIPELINE_CREATE_INFO),
						     .stage = stages[0], .layout = layout };
		CHECK(vkCreateComputePipelines(handle, device()->cache, 1, &info, NULL, &pipeline));
	} else {
		VkGraphicsPipelineCreateInfo info = {
			TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
			.pNext = &image_formats,
			.stageCount = sources->count,
			.pStages = stages,
			.layout = layout,
		};
		set_fixed_state(&info, sources->stages);
		CHECK(vkCreateGraphicsPipelines(handle, device()->cache, 1, &info, NULL,
						&pipeline));
	}
	for (int i = 0; i < sources->count; i++)
		vkDestroyShaderModule(handle, stages[i].module, NULL);
	return pipeline;
}

/* One for each value of constant 0. None is destroyed. */
void step_time_pipelines(const char *argument)
{
	struct words words;
	struct sources sources;
	split(argument, &words);
	read_sources(&words, &sources);
	uint32_t count = number_at(&words, 0, 1);
	bool are_used = has_word(&words, "use");
	const struct layout *layout = layout_for(&sources.bindings);
	REQUIRE(count);
	if (are_used)
		vkCmdBindDescriptorSets(recording(), VK_PIPELINE_BIND_POINT_COMPUTE, layout->handle,
					0, 1, &layout->set, 0, NULL);

	uint64_t start_ns = now_ns();
	if (value_of(&words, "cache"))
		step_cache(value_of(&words, "cache"));
	for (uint32_t i = 0; i < count; i++) {
		VkPipeline pipeline = make_pipeline(&sources, layout->handle, i);
		if (are_used) {
			vkCmdBindPipeline(recording(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
			vkCmdDispatch(recording(), 1, 1, 1);
		}
	}
	if (are_used)
		step_submit("");
	printf("%lu\n", (now_ns() - start_ns) / count);
	free_sources(&sources);
}

/* The least of many rounds, in each of which no two dispatches are alike. */
void step_time_dispatches(const char *argument)
{
	enum {
		DISPATCHES = 1000
	};
	struct words words;
	split(argument, &words);
	const struct object *objects[] = { get_object(words.list[0]), get_object(words.list[1]) };
	bool is_bare = has_word(&words, "bare"), has_labels = has_word(&words, "labels");
	uint32_t batch = number_of(&words, "batch", DISPATCHES);
	REQUIRE(batch && DISPATCHES % batch == 0);
	/* Without the loader's trampolines, whose time would hide some of a layer's. */
	PFN_vkCmdBindPipeline bind = look_up(vkCmdBindPipeline);
	PFN_vkCmdPushConstants push = look_up(vkCmdPushConstants);
	PFN_vkCmdDispatch dispatch = look_up(vkCmdDispatch);
	PFN_vkCmdPipelineBarrier wait = look_up(vkCmdPipelineBarrier);
	PFN_vkCmdBeginDebugUtilsLabelEXT label = look_up(vkCmdBeginDebugUtilsLabelEXT);
	PFN_vkCmdEndDebugUtilsLabelEXT end_label = look_up(vkCmdEndDebugUtilsLabelEXT);
	static char names[DISPATCHES][32];
	for (int i = 0; i < DISPATCHES; i++)
		snprintf(names[i], sizeof(names[i]), "step %d of the frame", i);
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
	const VkMemoryBarrier barrier = { TYPE(MEMORY_BARRIER),
					  .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
					  .dstAccessMask = VK_ACCESS_SHADER_READ_BIT };

	uint64_t least_ns = UINT64_MAX;
	for (uint32_t round = 0; round < number_of(&words, "rounds", 100); round++) {
		uint64_t start_ns = now_ns();
		for (uint32_t i = 0; i < DISPATCHES;) {
			step_bind(objects[0]->id);
			VkCommandBuffer commands = recording();
			for (uint32_t end = i + batch; i < end; i++) {
				if (!is_bare) {
					const struct object *object = objects[i % 2];
					uint32_t values[8] = { i, round };
					bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
					     object->pipeline);
					push(commands, object->layout->handle, VK_SHADER_STAGE_ALL,
					     0, sizeof(values), values);
				}
				if (has_labels)
					label(commands,
					      &(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT),
								       .pLabelName = names[i] });
				dispatch(commands, 1 + i, 1, 1);
				if (has_labels)
					end_label(commands);
				if (!is_bare)
					wait(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0,
					     NULL);
			}
			step_submit("");
		}
		uint64_t spent_ns = now_ns() - start_ns;
		least_ns = spent_ns < least_ns ? spent_ns : least_ns;
	}
	printf("%lu\n", least_ns / DISPATCHES);
}
