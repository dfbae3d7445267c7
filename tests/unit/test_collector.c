#include "unit.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/socket.h"
#include "collect/collector.h"
#include "collect/loaded_modules.h"
#include "symbols/reduce.h"
#include "trace/reader.h"

#define NOBODY 65534

static struct eustall_writer *start_piece(int fd)
{
	static const struct eustall_stream_info stream = { .gt.layout = EUSTALL_LAYOUT_PVC };
	static const struct eustall_run run = { .streams = &stream, .stream_count = 1 };
	struct eustall_writer *writer;
	assert_ok(eustall_writer_create(fd, "piece", &run, &writer));
	return writer;
}

static size_t modules_in_next_piece(struct eustall_loaded_modules *modules)
{
	int fd EUSTALL_AUTO(close) = memfd_create("piece", 0);
	struct eustall_writer *writer EUSTALL_AUTO(eustall_writer_destroy) = start_piece(fd);
	modules->writer = writer;
	assert_ok(eustall_loaded_modules_begin_piece(modules));
	assert_ok(eustall_writer_flush(writer, 0));
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	assert_ok(eustall_trace_open(fd, "piece", &trace));
	return trace->modules.count;
}

TEST(unloaded_code_is_kept_only_while_it_lingers)
{
	struct eustall_buffer elf EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	assert_ok(eustall_read_file(TEST_DATA "/gpu-code/pvc/loaded.elf", 1 << 20, &elf));
	int fd EUSTALL_AUTO(close) = memfd_create("piece", 0);
	struct eustall_writer *writer EUSTALL_AUTO(eustall_writer_destroy) = start_piece(fd);
	struct eustall_inspector inspector EUSTALL_CLEANUP(eustall_inspector_deinit);
	assert_ok(eustall_inspector_init(&inspector, eustall_reduce_module));
	struct eustall_loaded_modules modules EUSTALL_CLEANUP(eustall_loaded_modules_deinit) = {
		.embedder.inspector = &inspector,
		.writer = writer,
		.linger_ns = 100,
	};
	const struct eustall_received_code code = { elf.data, elf.size, "", "" };
	const struct eustall_module_event event = { .handle = 1, .time_ns = 1000 };
	assert_ok(eustall_loaded_modules_load(&modules, &event,
					      &(struct eustall_module_place){ "", 0 }, &code));
	assert_ok(eustall_loaded_modules_unload(&modules, &event));

	eustall_loaded_modules_expire(&modules, 1100);
	assert_int_equal(modules_in_next_piece(&modules), 1);
	eustall_loaded_modules_expire(&modules, 1101);
	assert_int_equal(modules_in_next_piece(&modules), 0);
	assert_null(modules.kept);
}

static int knock(const struct eustall_collector *collector, uid_t user)
{
	const char *address = eustall_collector_address(collector);
	char *name EUSTALL_AUTO(free) = strndup(address, strcspn(address, ","));
	int fd = eustall_socket();
	assert_int_equal(seteuid(user), 0);
	assert_true(eustall_socket_connect(fd, name));
	assert_int_equal(seteuid(0), 0);
	return fd;
}

TEST(an_ordinary_users_recorder_hangs_up_on_other_users)
{
	if (geteuid() != 0)
		skip();
	struct eustall_collector *collector EUSTALL_AUTO(eustall_collector_destroy) = NULL;
	assert_ok(eustall_collector_create(&(struct eustall_collector_options){ 0 }, &collector));
	int own EUSTALL_AUTO(close) = knock(collector, NOBODY);
	int other EUSTALL_AUTO(close) = knock(collector, NOBODY - 1);
	int fd EUSTALL_AUTO(close) = memfd_create("piece", 0);
	struct eustall_writer *writer EUSTALL_AUTO(eustall_writer_destroy) = start_piece(fd);

	assert_int_equal(seteuid(NOBODY), 0);
	assert_ok(eustall_collector_drain(collector, writer, eustall_now_ns()));
	assert_int_equal(seteuid(0), 0);
	char byte;
	assert_int_equal(recv(other, &byte, 1, 0), 0);
	assert_true(recv(own, &byte, 1, 0) < 0 && errno == EAGAIN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unloaded_code_is_kept_only_while_it_lingers),
		cmocka_unit_test(an_ordinary_users_recorder_hangs_up_on_other_users),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
