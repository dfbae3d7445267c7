#include "program.h"

struct object *find_object(const char *id)
{
	pthread_mutex_lock(&device()->lock);
	struct object *object = device()->objects;
	while (object && strcmp(object->id, id) != 0)
		object = object->next;
	pthread_mutex_unlock(&device()->lock);
	return object;
}

struct object *get_object(const char *id)
{
	struct object *object = find_object(id);
	REQUIRE(object);
	return object;
}

struct object *add_object(const char *id)
{
	struct object *object = calloc(1, sizeof(*object));
	REQUIRE(object && id && !find_object(id));
	REQUIRE(snprintf(object->id, sizeof(object->id), "%s", id) < (int)sizeof(object->id));
	pthread_mutex_lock(&device()->lock);
	object->next = device()->objects;
	device()->objects = object;
	pthread_mutex_unlock(&device()->lock);
	return object;
}

void destroy_object(struct object *object)
{
	pthread_mutex_lock(&device()->lock);
	struct object **link = &device()->objects;
	while (*link != object)
		link = &(*link)->next;
	*link = object->next;
	pthread_mutex_unlock(&device()->lock);

	vkDestroyPipeline(device()->handle, object->pipeline, object->allocator);
	for (int i = 0; i < object->shader_count; i++)
		look_up(vkDestroyShaderEXT)(device()->handle, object->shaders[i],
					    object->allocator);
	vkDestroyCommandPool(device()->handle, object->pool, NULL);
	free(object);
}

void step_destroy(const char *id)
{
	destroy_object(get_object(id));
}

void set_name(VkObjectType type, void *handle, const char *name)
{
	VkDebugUtilsObjectNameInfoEXT info = { TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
					       .objectType = type,
					       .objectHandle = (uintptr_t)handle,
					       .pObjectName = name };
	CHECK(look_up(vkSetDebugUtilsObjectNameEXT)(device()->handle, &info));
}

void step_name(const char *argument)
{
	char *name = strdup(argument), *id = strsep(&name, ",");
	const struct object *object = get_object(id);
	if (object->pipeline)
		set_name(VK_OBJECT_TYPE_PIPELINE, object->pipeline, name);
	for (int i = 0; i < object->shader_count; i++)
		set_name(VK_OBJECT_TYPE_SHADER_EXT, object->shaders[i], name);
	free(id);
}
