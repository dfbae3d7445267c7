/* The instance and its devices. */
#include "program.h"

static VkInstance instance;
static const VkAllocationCallbacks *instance_allocator;
static bool is_version_1_0;
static struct device devices[8], *current;

void step_instance(const char *argument)
{
	struct words words;
	split(argument, &words);
	REQUIRE(!instance);
	is_version_1_0 = has_word(&words, "1.0");
	instance_allocator = allocator_for(&words, OF_INSTANCE);
	VkApplicationInfo application = { TYPE(APPLICATION_INFO),
					  .apiVersion = VK_API_VERSION_1_3 };
	VkInstanceCreateInfo info = {
		TYPE(INSTANCE_CREATE_INFO),
		.pApplicationInfo = is_version_1_0 ? NULL : &application,
		.enabledExtensionCount = !is_version_1_0,
		.ppEnabledExtensionNames = (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME },
	};
	CHECK(vkCreateInstance(&info, instance_allocator, &instance));
}

/* Each is enabled with all of its features, if the driver has it. */
static const struct extension {
	const char *name;
	VkStructureType features;
} extensions[] = {
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
	{ NULL, FEATURES(VULKAN_1_1_FEATURES) },
	{ NULL, FEATURES(VULKAN_1_2_FEATURES) },
	{ NULL, FEATURES(VULKAN_1_3_FEATURES) },
	{ "VK_KHR_pipeline_library", 0 },
	{ "VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT) },
	{ "VK_EXT_shader_object", FEATURES(SHADER_OBJECT_FEATURES_EXT) },
	{ "VK_EXT_mesh_shader", FEATURES(MESH_SHADER_FEATURES_EXT) },
	{ "VK_EXT_multi_draw", FEATURES(MULTI_DRAW_FEATURES_EXT) },
	{ "VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT) },
	{ "VK_EXT_shader_module_identifier", FEATURES(SHADER_MODULE_IDENTIFIER_FEATURES_EXT) },
	{ "VK_EXT_shader_atomic_float", FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT) },
	{ "VK_KHR_cooperative_matrix", FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR) },
	{ "VK_KHR_maintenance5", FEATURES(MAINTENANCE_5_FEATURES_KHR) },
	{ "VK_KHR_maintenance6", FEATURES(MAINTENANCE_6_FEATURES_KHR) },
	{ "VK_KHR_device_address_commands", FEATURES(DEVICE_ADDRESS_COMMANDS_FEATURES_KHR) },
	/* The last one only on request, since few programs have it. */
	{ "VK_KHR_pipeline_executable_properties",
	  FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR) },
};

struct abilities {
	uint32_t name_count;
	const char *names[COUNT(extensions)];
	VkPhysicalDeviceFeatures2 core;
	union features {
		VkBaseOutStructure base;
		VkPhysicalDeviceVulkan12Features largest;
		VkPhysicalDeviceVulkan13Features version_1_3;
		VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
	} features[COUNT(extensions)];
};

static bool is_offered(VkPhysicalDevice gpu, const char *name)
{
	static VkExtensionProperties offered[512];
	uint32_t count = COUNT(offered);
	CHECK(vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, offered));
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(offered[i].extensionName, name) == 0)
			return true;
	return false;
}

static void choose_abilities(VkPhysicalDevice gpu, const struct words *words, struct abilities *ret)
{
	for (size_t i = 0; i < COUNT(extensions) - !has_word(words, "statistics"); i++) {
		if (extensions[i].name && !is_offered(gpu, extensions[i].name))
			continue;
		if (extensions[i].name)
			ret->names[ret->name_count++] = extensions[i].name;
		if (extensions[i].features) {
			ret->features[i].base =
				(VkBaseOutStructure){ extensions[i].features, ret->core.pNext };
			ret->core.pNext = &ret->features[i];
		}
	}
	vkGetPhysicalDeviceFeatures2(gpu, &ret->core);
	ret->core.features.robustBufferAccess = has_word(words, "robust");
	for (union features *each = ret->core.pNext; each; each = (void *)each->base.pNext) {
		if (each->base.sType == FEATURES(VULKAN_1_3_FEATURES))
			each->version_1_3.robustImageAccess = false;
		/* It would need another extension. */
		if (each->base.sType == FEATURES(MESH_SHADER_FEATURES_EXT))
			each->mesh.primitiveFragmentShadingRateMeshShader = false;
	}
}

void step_device(const char *argument)
{
	struct words words;
	split(argument, &words);
	if (!instance)
		step_instance("");
	VkPhysicalDevice gpus[8];
	uint32_t gpu_count = COUNT(gpus), index = number_of(&words, "gpu", 0);
	CHECK(vkEnumeratePhysicalDevices(instance, &gpu_count, gpus));
	REQUIRE(index < gpu_count);
	VkPhysicalDeviceProperties properties;
	vkGetPhysicalDeviceProperties(gpus[index], &properties);

	for (current = devices; current->handle;)
		REQUIRE(++current < devices + COUNT(devices));
	*current = (struct device){
		.allocator = allocator_for(&words, OF_DEVICE),
		.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
		.push_bytes = properties.limits.maxPushConstantsSize,
	};
	struct abilities abilities = { .core = { TYPE(PHYSICAL_DEVICE_FEATURES_2) } };
	if (!is_version_1_0)
		choose_abilities(gpus[index], &words, &abilities);
	current->has_addresses = !is_version_1_0;
	VkDeviceQueueCreateInfo queue = { TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
					  .pQueuePriorities = &(float){ 1 } };
	VkDeviceCreateInfo info = {
		TYPE(DEVICE_CREATE_INFO),
		.pNext = is_version_1_0 ? NULL : &abilities.core,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
		.enabledExtensionCount = abilities.name_count,
		.ppEnabledExtensionNames = abilities.names,
	};
	CHECK(vkCreateDevice(gpus[index], &info, current->allocator, &current->handle));
	vkGetDeviceQueue(current->handle, 0, 0, &current->queue);
}

struct device *device(void)
{
	if (!current)
		step_device("");
	return current;
}

void step_use_device(const char *argument)
{
	uint32_t index = bits_of(argument);
	REQUIRE(index < COUNT(devices) && devices[index].handle);
	current = &devices[index];
}

void step_destroy_device(UNUSED const char *argument)
{
	REQUIRE(current);
	CHECK(vkDeviceWaitIdle(current->handle));
	while (current->objects)
		destroy_object(current->objects);
	destroy_layouts();
	destroy_resources();
	vkDestroyPipelineCache(current->handle, current->cache, NULL);
	vkDestroySemaphore(current->handle, current->timeline, NULL);
	vkDestroyDevice(current->handle, current->allocator);
	current->handle = NULL;
	current = NULL;
}

void step_destroy_instance(UNUSED const char *argument)
{
	for (size_t i = 0; i < COUNT(devices); i++) {
		if (devices[i].handle) {
			current = &devices[i];
			step_destroy_device("");
		}
	}
	vkDestroyInstance(instance, instance_allocator);
	instance = NULL;
}
