/* What the recorder and the other ranks share in starting a command. */
#include "record/launch.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"

struct eustall_error *divert_command_output(const struct record_settings *settings)
{
	bool takes_stdout = strcmp(settings->output, "-") == 0 ||
			    (eustall_same_file(settings->output, "/dev/stdout") &&
			     !eustall_same_file(settings->output, "/dev/null"));
	if (takes_stdout && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return eustall_error_os(errno, "cannot keep the command's output out of the trace");
	return NULL;
}

int status_of_failed_launch(const struct eustall_error *error)
{
	if (eustall_error_is_nomem(error) || error->os_code == EAGAIN)
		return STATUS_RECORDER_FAILED;
	return error->os_code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
