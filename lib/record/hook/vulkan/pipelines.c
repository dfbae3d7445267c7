#include "hook/vulkan/pipelines.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "hook/table.h"
#include "hook/vulkan/objects.h"
#include "hook/vulkan/ownership.h"
#include "hook/vulkan/statistics.h"

#define FRAGMENT_BIT (1U << EUSTALL_STAGE_FRAGMENT)

/* VkPipelineCreateFlags2CreateInfo */
struct wide_flags {
	VkBaseInStructure head;
	uint64_t flags;
};

/* These need the lock. */

static char *title_from(struct eustall_vk_source source, const char *entry_point)
{
	char title[EUSTALL_VK_MAX_NAME_BYTES];
	snprintf(title, sizeof(title), "%.200s_%08x", entry_point, source.digest);
	return eustall_vk_copy_name(source.file ?: title);
}

static char *title_from_code(const void *code, size_t bytes, const char *entry_point)
{
	struct eustall_vk_source source = eustall_vk_read_source(code, bytes);
	char *title = title_from(source, entry_point);
	free(source.file);
	return title;
}

/* A stage can also be given by an identifier, or by a binary. Then its code names it. */
static char *title_of_stage(const struct eustall_vk_device *device,
			    const VkPipelineShaderStageCreateInfo *stage)
{
	const struct eustall_vk_object *module = eustall_vk_find_object(
		device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)stage->module);
	const VkDebugUtilsObjectNameInfoEXT *name = eustall_vk_find_in_chain(
		stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
	const VkShaderModuleCreateInfo *code =
		eustall_vk_find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
	char *given = eustall_vk_copy_name(name ? name->pObjectName : module ? module->name : NULL);
	if (given)
		return given;
	if (module)
		return title_from(module->source, stage->pName);
	return code ? title_from_code(code->pCode, code->codeSize, stage->pName) : NULL;
}

static void add_stage(struct eustall_vk_object *object, enum eustall_stage stage, char *title)
{
	object->stages |= 1U << stage;
	free(object->titles[stage]);
	object->titles[stage] = title;
}

static bool is_fragment_shader(const struct eustall_hook_shader *shader)
{
	return shader->programs->quantities.stage == EUSTALL_STAGE_FRAGMENT;
}

/*
 * A fragment shader shows itself, and the driver may drop or add one. The others are in the order
 * of their stages. Whatever does not fit that is named by its digest.
 */
static void give_shaders(struct eustall_vk_object *object, const struct eustall_vk_shaders *shaders)
{
	uint32_t stages = object->stages & ~FRAGMENT_BIT;
	int fragment_count = 0, other_count = 0;
	for (size_t i = 0; i < shaders->count; i++)
		if (eustall_hook_find_programs(shaders->items[i]))
			++*(is_fragment_shader(shaders->items[i]) ? &fragment_count : &other_count);
	object->is_incomplete = other_count != __builtin_popcount(stages) || fragment_count > 1 ||
				(size_t)fragment_count + other_count != shaders->count ||
				!shaders->count;
	for (size_t i = 0; !object->is_incomplete && i < shaders->count; i++) {
		struct eustall_hook_shader *shader = shaders->items[i];
		shader->stage =
			is_fragment_shader(shader) ? EUSTALL_STAGE_FRAGMENT : __builtin_ctz(stages);
		stages &= ~(1U << shader->stage);
		object->shaders[shader->stage] = eustall_hook_keep_shader(shader);
	}
}

/* What a pipeline is made from. */
struct description {
	uint64_t flags;
	const VkPipelineShaderStageCreateInfo *stages;
	uint32_t stage_count;
	/** May be NULL. */
	const VkPipelineLibraryCreateInfoKHR *libraries;
};

static void add_pipeline(const struct eustall_vk_device *device, VkPipeline pipeline,
			 struct description description, const struct eustall_vk_shaders *shaders)
{
	struct eustall_vk_object *object =
		eustall_vk_add_object(device, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
	if (!object)
		return;
	for (uint32_t i = 0; description.libraries && i < description.libraries->libraryCount;
	     i++) {
		const struct eustall_vk_object *library =
			eustall_vk_find_object(device, VK_OBJECT_TYPE_PIPELINE,
					       (uint64_t)description.libraries->pLibraries[i]);
		for (int stage = 0; library && stage < EUSTALL_STAGE_COUNT; stage++)
			if (library->stages & 1U << stage)
				add_stage(
					object, stage,
					eustall_vk_copy_name(eustall_vk_title_of(library, stage)));
	}
	for (uint32_t i = 0; i < description.stage_count; i++)
		add_stage(object, eustall_vk_stage_of(description.stages[i].stage),
			  title_of_stage(device, &description.stages[i]));
	give_shaders(object, shaders);
	eustall_vk_name_shaders(object);
	if (description.flags & EUSTALL_VK_GPU_BINDS_PIPELINE)
		eustall_vk_make_shaders_due(object);
}

/* The rest take the lock. */

static void finish_pipeline(const struct eustall_vk_device *device,
			    struct eustall_vk_creation *creation, VkPipeline pipeline,
			    struct description description)
{
	eustall_hook_lock_mesa();
	struct eustall_vk_shaders shaders =
		eustall_vk_end_creation(creation, EUSTALL_VK_POINTED_TO);
	if (pipeline)
		add_pipeline(device, pipeline, description, &shaders);
	eustall_vk_shaders_deinit(&shaders);
	eustall_hook_unlock_mesa();
	eustall_vk_read_statistics(device, pipeline);
}

/* One call of the program's. Its pipelines are made one by one, or nothing would tell whose shaders
 * are whose. */
struct series {
	const struct eustall_vk_device *device;
	VkPipelineCache cache;
	const void *infos;
	const VkAllocationCallbacks *allocator;
	VkPipeline *pipelines;
};

typedef VkResult create_one(const struct series *series, uint32_t at, struct description *ret);

static uint64_t flags_of(const void *chain, VkPipelineCreateFlags flags)
{
	const struct wide_flags *wide =
		eustall_vk_find_in_chain(chain, EUSTALL_VK_PIPELINE_FLAGS_2);
	return wide ? wide->flags : flags;
}

/* An index would be into the whole series. */
static void refer_by_handle(const struct series *series, uint32_t at, uint64_t flags,
			    int32_t *index, VkPipeline *handle)
{
	if (flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT && *index >= 0 && (uint32_t)*index < at) {
		*handle = series->pipelines[*index];
		*index = -1;
	}
}

/* An error comes before another code, and that before success. */
static VkResult worse(VkResult first, VkResult second)
{
	return first == VK_SUCCESS || (first > 0 && second < 0) ? second : first;
}

static VkResult create_series(struct series series, uint32_t count, create_one *create)
{
	memset(series.pipelines, 0, count * sizeof(VkPipeline));
	VkResult all = VK_SUCCESS;
	for (uint32_t i = 0; i < count; i++) {
		struct eustall_vk_creation creation;
		struct description description;
		eustall_vk_begin_creation(&creation);
		VkResult result = create(&series, i, &description);
		finish_pipeline(series.device, &creation, series.pipelines[i], description);
		all = worse(all, result);
		if (result != VK_SUCCESS &&
		    description.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT_EXT)
			break;
	}
	return all;
}

static VkResult create_compute_pipeline(const struct series *series, uint32_t at,
					struct description *ret)
{
	const VkComputePipelineCreateInfo *infos = series->infos;
	VkComputePipelineCreateInfo info = infos[at];
	*ret = (struct description){ flags_of(info.pNext, info.flags), &infos[at].stage, 1 };
	refer_by_handle(series, at, ret->flags, &info.basePipelineIndex, &info.basePipelineHandle);
	return series->device->next.CreateComputePipelines(series->device->handle, series->cache, 1,
							   &info, series->allocator,
							   &series->pipelines[at]);
}

static VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
					 const VkComputePipelineCreateInfo *infos,
					 const VkAllocationCallbacks *theirs, VkPipeline *pipelines)
{
	return create_series((struct series){ eustall_vk_device_of(handle), cache, infos,
					      eustall_vk_object_callbacks(theirs), pipelines },
			     count, create_compute_pipeline);
}

/* The stages of a part that the pipeline does not have are ignored, and their pointer may be stale.
 */
static struct description description_of(const VkGraphicsPipelineCreateInfo *info)
{
	const VkFlags with_shaders =
		VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
		VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
	const VkGraphicsPipelineLibraryCreateInfoEXT *parts = eustall_vk_find_in_chain(
		info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
	struct description description = { flags_of(info->pNext, info->flags), info->pStages,
					   info->stageCount };
	description.libraries = eustall_vk_find_in_chain(
		info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
	bool is_whole = !(description.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
			!(description.libraries && description.libraries->libraryCount);
	if (parts ? !(parts->flags & with_shaders) : !is_whole)
		description.stage_count = 0;
	return description;
}

static VkResult create_graphics_pipeline(const struct series *series, uint32_t at,
					 struct description *ret)
{
	VkGraphicsPipelineCreateInfo info =
		((const VkGraphicsPipelineCreateInfo *)series->infos)[at];
	*ret = description_of(&info);
	refer_by_handle(series, at, ret->flags, &info.basePipelineIndex, &info.basePipelineHandle);
	return series->device->next.CreateGraphicsPipelines(series->device->handle, series->cache,
							    1, &info, series->allocator,
							    &series->pipelines[at]);
}

static VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
					  const VkGraphicsPipelineCreateInfo *infos,
					  const VkAllocationCallbacks *theirs,
					  VkPipeline *pipelines)
{
	return create_series((struct series){ eustall_vk_device_of(handle), cache, infos,
					      eustall_vk_object_callbacks(theirs), pipelines },
			     count, create_graphics_pipeline);
}

/* Which of its shaders a ray runs is in the GPU's memory, so they all are sent. */
static VkResult create_ray_tracing_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
					     VkPipelineCache cache, uint32_t count,
					     const VkRayTracingPipelineCreateInfoKHR *infos,
					     const VkAllocationCallbacks *theirs,
					     VkPipeline *pipelines)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	struct eustall_vk_creation creation;
	eustall_vk_begin_creation(&creation);
	VkResult result = device->next.CreateRayTracingPipelinesKHR(
		handle, operation, cache, count, infos, eustall_vk_object_callbacks(theirs),
		pipelines);
	eustall_hook_lock_mesa();
	struct eustall_vk_shaders shaders =
		eustall_vk_end_creation(&creation, EUSTALL_VK_POINTED_TO);
	for (size_t i = 0; i < shaders.count; i++) {
		shaders.items[i]->stage = EUSTALL_STAGE_RAY_TRACING;
		eustall_hook_make_due(shaders.items[i]);
	}
	eustall_vk_shaders_deinit(&shaders);
	eustall_hook_unlock_mesa();
	return result;
}

/* Some drivers copy a cache's shaders at once. They wait for the pipelines that will have them. */
static VkResult create_pipeline_cache(VkDevice handle, const VkPipelineCacheCreateInfo *info,
				      const VkAllocationCallbacks *theirs, VkPipelineCache *cache)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	struct eustall_vk_creation creation;
	eustall_vk_begin_creation(&creation);
	VkResult result = device->next.CreatePipelineCache(handle, info, theirs, cache);
	eustall_hook_lock_mesa();
	struct eustall_vk_shaders shaders = eustall_vk_end_creation(&creation, EUSTALL_VK_UPLOADED);
	eustall_vk_shaders_deinit(&shaders);
	eustall_hook_unlock_mesa();
	return result;
}

static void add_shader_objects(const struct eustall_vk_device *device,
			       const struct eustall_vk_shader_info *infos, const uint64_t *handles,
			       uint32_t count, const struct eustall_vk_shaders *shaders)
{
	struct eustall_vk_object all = { 0 };
	for (uint32_t i = 0; i < count; i++)
		all.stages |= handles[i] ? 1U << eustall_vk_stage_of(infos[i].stage) : 0;
	give_shaders(&all, shaders);
	for (uint32_t i = 0; i < count; i++) {
		const struct eustall_vk_shader_info *info = &infos[i];
		enum eustall_stage stage = eustall_vk_stage_of(info->stage);
		struct eustall_vk_object *object =
			handles[i] ? eustall_vk_add_object(device, EUSTALL_VK_SHADER_OBJECT,
							   handles[i])
				   : NULL;
		if (!object)
			continue;
		object->shaders[stage] = EUSTALL_TAKE(all.shaders[stage]);
		object->is_incomplete = !object->shaders[stage];
		if (info->code_type == EUSTALL_VK_CODE_IS_SPIRV)
			add_stage(object, stage,
				  title_from_code(info->code, info->code_bytes, info->entry_point));
		eustall_vk_name_shaders(object);
		if (info->flags & EUSTALL_VK_GPU_BINDS_SHADER)
			eustall_vk_make_shaders_due(object);
	}
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++)
		if (all.shaders[stage])
			eustall_hook_release_shader(all.shaders[stage]);
}

/* No cache shares these between objects, so the call's own copies are all of their shaders. */
static VkResult create_together(const struct eustall_vk_device *device, uint32_t count,
				const struct eustall_vk_shader_info *infos,
				const VkAllocationCallbacks *theirs, uint64_t *handles)
{
	memset(handles, 0, count * sizeof(*handles));
	struct eustall_vk_creation creation;
	eustall_vk_begin_creation(&creation);
	VkResult result = device->next.CreateShadersEXT(
		device->handle, count, infos, eustall_vk_object_callbacks(theirs), handles);
	eustall_hook_lock_mesa();
	struct eustall_vk_shaders shaders = eustall_vk_end_creation(&creation, EUSTALL_VK_UPLOADED);
	add_shader_objects(device, infos, handles, count, &shaders);
	eustall_vk_shaders_deinit(&shaders);
	eustall_hook_unlock_mesa();
	return result;
}

/* One by one too, except that those which are linked are made in the order of their stages. */
static VkResult create_shaders(VkDevice handle, uint32_t count,
			       const struct eustall_vk_shader_info *infos,
			       const VkAllocationCallbacks *theirs, uint64_t *handles)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	const struct eustall_vk_shader_info *by_stage[EUSTALL_STAGE_COUNT] = { 0 };
	VkResult result = VK_SUCCESS;
	for (uint32_t i = 0; i < count; i++) {
		enum eustall_stage stage = eustall_vk_stage_of(infos[i].stage);
		if (infos[i].flags & EUSTALL_VK_LINK_STAGE && !by_stage[stage])
			by_stage[stage] = &infos[i];
		else
			result = worse(result,
				       create_together(device, 1, &infos[i], theirs, &handles[i]));
	}
	struct eustall_vk_shader_info linked[EUSTALL_STAGE_COUNT];
	uint64_t made[EUSTALL_STAGE_COUNT];
	uint32_t linked_count = 0;
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++)
		if (by_stage[stage])
			linked[linked_count++] = *by_stage[stage];
	if (linked_count)
		result = worse(result, create_together(device, linked_count, linked, theirs, made));
	for (uint32_t i = 0; i < linked_count; i++)
		handles[by_stage[eustall_vk_stage_of(linked[i].stage)] - infos] = made[i];
	return result;
}

static VkResult create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
			      const VkAllocationCallbacks *theirs, VkShaderModule *module)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	VkResult result = device->next.CreateShaderModule(handle, info, theirs, module);
	if (result != VK_SUCCESS)
		return result;
	struct eustall_vk_source source = eustall_vk_read_source(info->pCode, info->codeSize);
	eustall_hook_lock_mesa();
	struct eustall_vk_object *object =
		eustall_vk_add_object(device, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)*module);
	if (object)
		object->source = source;
	else
		free(source.file);
	eustall_hook_unlock_mesa();
	return result;
}

static const struct eustall_vk_functions *forget(VkDevice handle, VkObjectType type,
						 uint64_t object)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	eustall_hook_lock_mesa();
	eustall_vk_remove_object(device, type, object);
	eustall_hook_unlock_mesa();
	return &device->next;
}

static void destroy_module(VkDevice handle, VkShaderModule module,
			   const VkAllocationCallbacks *theirs)
{
	forget(handle, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module)
		->DestroyShaderModule(handle, module, theirs);
}

static void destroy_pipeline(VkDevice handle, VkPipeline pipeline,
			     const VkAllocationCallbacks *theirs)
{
	forget(handle, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline)
		->DestroyPipeline(handle, pipeline, eustall_vk_object_callbacks(theirs));
}

static void destroy_shader(VkDevice handle, uint64_t shader, const VkAllocationCallbacks *theirs)
{
	forget(handle, EUSTALL_VK_SHADER_OBJECT, shader)
		->DestroyShaderEXT(handle, shader, eustall_vk_object_callbacks(theirs));
}

static VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	eustall_hook_lock_mesa();
	struct eustall_vk_object *object =
		eustall_vk_find_object(device, info->objectType, info->objectHandle);
	if (object) {
		free(object->name);
		object->name = eustall_vk_copy_name(info->pObjectName);
		eustall_vk_name_shaders(object);
	}
	eustall_hook_unlock_mesa();
	return device->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const struct eustall_vk_override eustall_vk_pipeline_overrides[] = {
	EUSTALL_VK_OVERRIDE(CreateShaderModule, create_module),
	EUSTALL_VK_OVERRIDE(DestroyShaderModule, destroy_module),
	EUSTALL_VK_OVERRIDE(CreatePipelineCache, create_pipeline_cache),
	EUSTALL_VK_OVERRIDE(CreateComputePipelines, create_compute_pipelines),
	EUSTALL_VK_OVERRIDE(CreateGraphicsPipelines, create_graphics_pipelines),
	EUSTALL_VK_OVERRIDE(CreateRayTracingPipelinesKHR, create_ray_tracing_pipelines),
	EUSTALL_VK_OVERRIDE(DestroyPipeline, destroy_pipeline),
	EUSTALL_VK_OVERRIDE(CreateShadersEXT, create_shaders),
	EUSTALL_VK_OVERRIDE(DestroyShaderEXT, destroy_shader),
	EUSTALL_VK_OVERRIDE(SetDebugUtilsObjectNameEXT, set_name),
	{ NULL },
};
