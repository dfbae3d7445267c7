/*
 * Intel's Level Zero driver, with the few calls that SYCL's v2 adapter makes and that cannot work
 * without a GPU made to succeed. It is linked to that driver, where the loader finds all the rest.
 */
#include <dlfcn.h>
#include <ze_ddi.h>

static ze_result_t succeed(void)
{
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_real_table(const char *name, ze_api_version_t version, void *table)
{
	ze_result_t (*get)(ze_api_version_t, void *) =
		dlsym(dlopen("libze_intel_gpu.so.1", RTLD_LAZY), name);
	return get(version, table);
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *table)
{
	ze_result_t result = get_real_table(__func__, version, table);
	table->pfnMakeMemoryResident = (void *)succeed;
	return result;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *table)
{
	ze_result_t result = get_real_table(__func__, version, table);
	table->pfnHostSynchronize = (void *)succeed;
	table->pfnQueryStatus = (void *)succeed;
	return result;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
					  ze_command_list_dditable_t *table)
{
	ze_result_t result = get_real_table(__func__, version, table);
	table->pfnHostSynchronize = (void *)succeed;
	return result;
}
