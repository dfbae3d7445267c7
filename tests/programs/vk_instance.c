/*
 * Makes a Vulkan instance, and prints the loader's warnings, as many programs do. It needs no
 * headers or start files of the C library, so that it can be built for 32 bits anywhere.
 *
 *   REQUEST  a number for an ioctl() on standard input, whose outcome is printed too
 */
#include <vulkan/vulkan_core.h>

int printf(const char *format, ...);
char *getenv(const char *name);
unsigned long strtoul(const char *text, char **end, int base);
int ioctl(int fd, unsigned long request, ...);
void exit(int status);

static VkBool32 print(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
		      VkDebugUtilsMessageTypeFlagsEXT types,
		      const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
	(void)severity, (void)types, (void)context;
	printf("%s\n", data->pMessage);
	return VK_FALSE;
}

int main(void)
{
	const VkDebugUtilsMessengerCreateInfoEXT messenger = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
				   VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
		.pfnUserCallback = print,
	};
	const VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.pNext = &messenger,
		.enabledExtensionCount = 1,
		.ppEnabledExtensionNames = (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME },
	};
	VkInstance instance;
	if (vkCreateInstance(&info, NULL, &instance) != VK_SUCCESS)
		return 1;
	vkDestroyInstance(instance, NULL);
	printf("an instance of %zu bits\n", 8 * sizeof(void *));

	const char *request = getenv("REQUEST");
	if (request) {
		int answer[16] = { 0 };
		if (ioctl(0, strtoul(request, NULL, 0), answer) < 0)
			printf("ioctl: %m\n");
		else
			printf("ioctl: %d\n", answer[0]);
	}
	return 0;
}

#ifdef __i386__
void start(void);

__attribute__((force_align_arg_pointer)) void start(void)
{
	exit(main());
}
#endif
