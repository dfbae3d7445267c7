/* Makes and binds shader objects. */
#include "program.h"

static void create(struct object *object, const VkShaderCreateInfoEXT *infos)
{
	REQUIRE(look_up(vkCreateShadersEXT)(device()->handle, object->shader_count, infos,
					    object->allocator, object->shaders) == VK_SUCCESS);
}

static void make_again_from_binaries(struct object *object, VkShaderCreateInfoEXT *infos)
{
	VkDevice handle = device()->handle;
	void *binaries[MAX_STAGES] = { 0 };
	for (int i = 0; i < object->shader_count; i++) {
		VkShaderEXT shader = object->shaders[i];
		CHECK(look_up(vkGetShaderBinaryDataEXT)(handle, shader, &infos[i].codeSize, NULL));
		infos[i].pCode = binaries[i] = malloc(infos[i].codeSize);
		infos[i].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
		REQUIRE(binaries[i]);
		CHECK(look_up(vkGetShaderBinaryDataEXT)(handle, shader, &infos[i].codeSize,
							binaries[i]));
		look_up(vkDestroyShaderEXT)(handle, shader, object->allocator);
	}
	create(object, infos);
	for (int i = 0; i < MAX_STAGES; i++)
		free(binaries[i]);
}

void step_shaders(const char *argument)
{
	struct words words;
	struct sources sources;
	split(argument, &words);
	read_sources(&words, &sources);
	struct object *object = add_object(words.list[0]);
	object->allocator = allocator_for(&words, OF_OBJECT);
	object->stages = sources.stages;
	object->layout = layout_for(&sources.bindings);
	object->shader_count = sources.count;

	VkShaderCreateInfoEXT infos[MAX_STAGES];
	for (int i = 0; i < sources.count; i++) {
		const struct source *source = &sources.list[i];
		int place = has_word(&words, "backwards") ? sources.count - 1 - i : i;
		object->shader_stages[place] = source->stage;
		infos[place] = (VkShaderCreateInfoEXT){
			TYPE(SHADER_CREATE_INFO_EXT),
			.flags = has_word(&words, "linked") ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT
							    : 0,
			.stage = source->stage,
			.nextStage = i + 1 < sources.count ? source[1].stage : 0,
			.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
			.codeSize = source->size,
			.pCode = source->code,
			.pName = source->entry,
			.setLayoutCount = 1,
			.pSetLayouts = &object->layout->set_layout,
			.pushConstantRangeCount = 1,
			.pPushConstantRanges = &object->layout->push_range,
			.pSpecializationInfo = &sources.constants,
		};
	}
	create(object, infos);
	if (has_word(&words, "binary"))
		make_again_from_binaries(object, infos);
	for (int i = 0; i < sources.count && has_word(&words, "named"); i++)
		set_name(VK_OBJECT_TYPE_SHADER_EXT, object->shaders[i], object->id);
	free_sources(&sources);
}

void bind_shaders(VkCommandBuffer commands, const struct object *object)
{
	static const VkShaderStageFlagBits graphics[] = {
		VK_SHADER_STAGE_VERTEX_BIT,
		VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
		VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
		VK_SHADER_STAGE_GEOMETRY_BIT,
		VK_SHADER_STAGE_TASK_BIT_EXT,
		VK_SHADER_STAGE_MESH_BIT_EXT,
		VK_SHADER_STAGE_FRAGMENT_BIT,
	};
	if (object->stages != VK_SHADER_STAGE_COMPUTE_BIT) {
		look_up(vkCmdBindShadersEXT)(commands, COUNT(graphics), graphics, NULL);
		set_dynamic_state(commands, object->stages);
	}
	look_up(vkCmdBindShadersEXT)(commands, object->shader_count, object->shader_stages,
				     object->shaders);
}
