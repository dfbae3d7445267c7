/* The device's pipeline cache. */
#include "program.h"

void step_cache(const char *path)
{
	VkPipelineCacheCreateInfo info = { TYPE(PIPELINE_CACHE_CREATE_INFO) };
	char *data = *path ? read_file(path, &info.initialDataSize) : NULL;
	info.pInitialData = data;
	vkDestroyPipelineCache(device()->handle, device()->cache, NULL);
	CHECK(vkCreatePipelineCache(device()->handle, &info, NULL, &device()->cache));
	free(data);
}

void step_save_cache(const char *path)
{
	size_t size;
	CHECK(vkGetPipelineCacheData(device()->handle, device()->cache, &size, NULL));
	void *data = malloc(size);
	FILE *file = fopen(path, "w");
	REQUIRE(data && file);
	CHECK(vkGetPipelineCacheData(device()->handle, device()->cache, &size, data));
	REQUIRE(fwrite(data, 1, size, file) == size && fclose(file) == 0);
	free(data);
}
