/* Compiles a model for the GPU with OpenVINO, and then runs $AFTER while the code is loaded. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int ov_core_create(void **core);
int ov_core_read_model(void *core, const char *path, const char *weights, void **model);
int ov_core_compile_model(void *core, void *model, const char *device, size_t count, void **ret,
			  ...);
const char *ov_get_last_err_msg(void);

int main(int argc, char **argv)
{
	void *core, *model, *compiled;
	if (argc != 2 || ov_core_create(&core) || ov_core_read_model(core, argv[1], NULL, &model) ||
	    ov_core_compile_model(core, model, "GPU", 0, &compiled)) {
		fprintf(stderr, "failed: %s\n", ov_get_last_err_msg());
		return 1;
	}
	_exit(system(getenv("AFTER")) != 0);
}
