/* Makes pipelines, alone or several in one call. */
#include "program.h"

enum {
	MAX_IN_CALL = 8,
	PART_COUNT = 4
};

/* All that a pipeline's create info points to. */
struct request {
	struct words words;
	struct sources sources;
	struct object *object;
	struct stage {
		VkShaderModule module;
		VkShaderModuleCreateInfo code;
		VkShaderModuleIdentifierEXT identifier;
		VkPipelineShaderStageModuleIdentifierCreateInfoEXT by_identifier;
		VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width;
	} stages[MAX_STAGES];
	VkPipelineShaderStageCreateInfo stage_infos[MAX_STAGES];
	VkPipelineCreationFeedback feedback;
	VkPipelineCreationFeedbackCreateInfo feedback_info;
	VkPipelineCreateFlags2CreateInfoKHR flags_info;
	VkPipelineRenderingCreateInfo rendering;
	VkGraphicsPipelineLibraryCreateInfoEXT parts;
	VkPipeline libraries[PART_COUNT];
	VkPipelineLibraryCreateInfoKHR link;
};

static __thread struct {
	int count;
	struct request *requests[MAX_IN_CALL];
	VkComputePipelineCreateInfo compute[MAX_IN_CALL];
	VkGraphicsPipelineCreateInfo graphics[MAX_IN_CALL];
} call;

static void chain(const void **head, void *structure)
{
	((VkBaseInStructure *)structure)->pNext = *head;
	*head = structure;
}

static VkPipelineShaderStageCreateInfo describe_stage(struct request *request, int index)
{
	const struct words *words = &request->words;
	const struct source *source = &request->sources.list[index];
	struct stage *stage = &request->stages[index];
	VkPipelineShaderStageCreateInfo info = {
		TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
		.stage = source->stage,
		.pName = source->entry,
		.pSpecializationInfo = &request->sources.constants,
	};
	stage->code = (VkShaderModuleCreateInfo){ TYPE(SHADER_MODULE_CREATE_INFO),
						  .codeSize = source->size, .pCode = source->code };
	if (has_word(words, "inline")) {
		chain(&info.pNext, &stage->code);
	} else if (has_word(words, "identifier")) {
		stage->identifier.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT;
		look_up(vkGetShaderModuleCreateInfoIdentifierEXT)(device()->handle, &stage->code,
								  &stage->identifier);
		stage->by_identifier = (VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
			TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT),
			.identifierSize = stage->identifier.identifierSize,
			.pIdentifier = stage->identifier.identifier,
		};
		chain(&info.pNext, &stage->by_identifier);
	} else {
		CHECK(vkCreateShaderModule(device()->handle, &stage->code,
					   request->object->allocator, &stage->module));
		info.module = stage->module;
		if (value_of(words, "module-name"))
			set_name(VK_OBJECT_TYPE_SHADER_MODULE, stage->module,
				 value_of(words, "module-name"));
	}
	stage->width = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
		TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
		.requiredSubgroupSize = number_of(words, "width", 0),
	};
	if (stage->width.requiredSubgroupSize)
		chain(&info.pNext, &stage->width);
	return info;
}

struct flag {
	const char *word;
	VkFlags bits;
};

#define LIBRARY                               \
	(VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | \
	 VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT)

static const struct flag pipeline_flags[] = {
	{ "base", VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT },
	{ "derived", VK_PIPELINE_CREATE_DERIVATIVE_BIT },
	{ "cached-only", VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT },
	{ "identifier", VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT },
	{ "early-return", VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT },
	{ "dispatch-base", VK_PIPELINE_CREATE_DISPATCH_BASE_BIT },
	{ "statistics", VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR },
	{ "optimize", VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT },
	{ 0 },
};

static const struct flag part_flags[] = {
	{ "input-part", VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT },
	{ "vertex-part", VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT },
	{ "fragment-part", VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT },
	{ "output-part", VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT },
	{ 0 },
};

static VkFlags flags_of(const struct words *words, const struct flag *flags)
{
	VkFlags bits = 0;
	for (; flags->word; flags++)
		bits |= has_word(words, flags->word) ? flags->bits : 0;
	return bits;
}

/* Returns the flags for the create info itself. */
static VkFlags describe_common(struct request *request, const void **next, VkFlags flags)
{
	flags |= flags_of(&request->words, pipeline_flags);
	request->feedback_info = (VkPipelineCreationFeedbackCreateInfo){
		TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
		.pPipelineCreationFeedback = &request->feedback,
	};
	if (has_word(&request->words, "feedback"))
		chain(next, &request->feedback_info);
	if (!has_word(&request->words, "flags2"))
		return flags;
	request->flags_info = (VkPipelineCreateFlags2CreateInfoKHR){
		TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR),
		.flags = flags,
	};
	chain(next, &request->flags_info);
	return 0;
}

static void describe_compute(struct request *request, VkComputePipelineCreateInfo *info)
{
	*info = (VkComputePipelineCreateInfo){
		TYPE(COMPUTE_PIPELINE_CREATE_INFO),
		.stage = describe_stage(request, 0),
		.layout = request->object->layout->handle,
	};
	info->flags = describe_common(request, &info->pNext, 0);
}

static void find_libraries(struct request *request)
{
	request->link = (VkPipelineLibraryCreateInfoKHR){ TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
							  .pLibraries = request->libraries };
	for (const char *const *word = request->words.list; *word; word++) {
		if (!value_in(*word, "link"))
			continue;
		const struct object *library = get_object(value_in(*word, "link"));
		REQUIRE(request->link.libraryCount < PART_COUNT);
		request->libraries[request->link.libraryCount++] = library->pipeline;
		request->object->layout = library->layout;
		request->object->stages |= library->stages;
	}
}

static void describe_graphics(struct request *request, VkGraphicsPipelineCreateInfo *info)
{
	VkFlags parts = flags_of(&request->words, part_flags);
	find_libraries(request);
	*info = (VkGraphicsPipelineCreateInfo){
		TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
		.pStages = request->stage_infos,
		.layout = request->object->layout->handle,
	};
	for (int i = 0; i < request->sources.count; i++) {
		VkFlags part =
			request->sources.list[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT
				? VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
				: VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
		if (!parts || parts & part)
			request->stage_infos[info->stageCount++] = describe_stage(request, i);
	}
	set_fixed_state(info, request->object->stages);
	request->rendering = image_formats;
	chain(&info->pNext, &request->rendering);
	request->parts = (VkGraphicsPipelineLibraryCreateInfoEXT){
		TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
		.flags = parts,
	};
	if (parts)
		chain(&info->pNext, &request->parts);
	if (request->link.libraryCount)
		chain(&info->pNext, &request->link);
	bool is_library = parts && !has_word(&request->words, "complete");
	info->flags = describe_common(request, &info->pNext, is_library ? LIBRARY : 0);
}

static void finish(struct request *request, VkPipeline pipeline)
{
	struct object *object = request->object;
	object->pipeline = pipeline;
	bool is_hit = request->feedback.flags &
		      VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
	if (!pipeline || has_word(&request->words, "feedback"))
		printf("%s %s\n", object->id, !pipeline ? "not made" : is_hit ? "hit" : "miss");
	fflush(stdout);
	if (pipeline && has_word(&request->words, "named"))
		set_name(VK_OBJECT_TYPE_PIPELINE, pipeline, object->id);
	for (int i = 0; i < request->sources.count; i++)
		vkDestroyShaderModule(device()->handle, request->stages[i].module,
				      object->allocator);
	free_sources(&request->sources);
	free(request);
}

void step_pipeline(const char *argument)
{
	struct request *request = calloc(1, sizeof(*request));
	REQUIRE(request && call.count < MAX_IN_CALL);
	split(argument, &request->words);
	read_sources(&request->words, &request->sources);
	struct object *object = request->object = add_object(request->words.list[0]);
	object->allocator = allocator_for(&request->words, OF_OBJECT);
	object->stages = request->sources.stages;
	object->layout = layout_for(&request->sources.bindings);
	bool is_compute = object->stages == VK_SHADER_STAGE_COMPUTE_BIT;
	if (is_compute)
		describe_compute(request, &call.compute[call.count]);
	else
		describe_graphics(request, &call.graphics[call.count]);
	call.requests[call.count++] = request;
	if (has_word(&request->words, "with-next"))
		return;

	VkPipeline made[MAX_IN_CALL];
	VkDevice handle = device()->handle;
	if (is_compute)
		CHECK(vkCreateComputePipelines(handle, device()->cache, call.count, call.compute,
					       object->allocator, made));
	else
		CHECK(vkCreateGraphicsPipelines(handle, device()->cache, call.count, call.graphics,
						object->allocator, made));
	for (int i = 0; i < call.count; i++)
		finish(call.requests[i], made[i]);
	call.count = 0;
}
