// Launches inside ITT ranges, made with the calls that PyTorch makes around its operators.
// Each argument is a step of ze-linked, or one of push:NAME, pop and throw.
#include <ittnotify.h>

#include <stdexcept>
#include <string>

extern "C" void take_step(const char *step);

static void fail()
{
	take_step("launch:6");
	throw std::runtime_error("an operator has failed");
}

int main(int argc, char **argv)
{
	const __itt_domain *domain = __itt_domain_create("PyTorch");
	for (int i = 1; i < argc; i++) {
		const std::string step = argv[i];
		if (step.rfind("push:", 0) == 0) {
			__itt_task_begin(domain, __itt_null, __itt_null,
					 __itt_string_handle_create(step.substr(5).c_str()));
		} else if (step == "pop") {
			__itt_task_end(domain);
		} else if (step == "throw") {
			try {
				fail();
			} catch (const std::runtime_error &) {
				continue;
			}
			return 1;
		} else {
			take_step(argv[i]);
		}
	}
}
