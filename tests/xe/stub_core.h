/* Stands in for the headers of the kernel's core: types, memory, locks, work items and files. */
#pragma once
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
#define __user
#define __packed __attribute__((packed))
#define unlikely(x) (x)
#define BIT(n) (1ul << (n))
#define ARRAY_SIZE(a) (sizeof(a) / sizeof *(a))
#define ALIGN_DOWN(x, a) ((x) / (a) * (a))
#define IS_ALIGNED(x, a) ((x) % (a) == 0)
#define IS_ENABLED(x) 0
#define IS_ERR(p) ((unsigned long)(p) > -4096ul)
#define PTR_ERR(p) ((long)(p))
#define WARN_ON(c) assert(!(c))
#define xe_assert(xe, c) assert(c)
#define container_of(p, type, member) ((type *)((char *)(p)-offsetof(type, member)))
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define div_u64(a, b) ((a) / (b))
#define is_power_of_2(n) (__builtin_popcountl(n) == 1)
#define array_index_nospec(i, n) (i)
#define for_each_if(c) \
	if (!(c)) {    \
	} else
#define KERNEL_VERSION(a, b, c) 0
#define LINUX_VERSION_CODE 1
enum {
	SZ_64 = 64,
	SZ_4K = 4 << 10,
	SZ_64K = 64 << 10,
	SZ_256K = 256 << 10,
	SZ_512K = 512 << 10,
	PAGE_SHIFT = 12,
	PAGE_SIZE = 4096
};
#define drm_dbg(...) ((void)0)
#define xe_gt_dbg(...) ((void)0)
#define xe_gt_err(...) ((void)0)
#define trace_xe_eu_stall_data_read(...) ((void)0)

/* Memory */
#define kzalloc(n, flags) calloc(1, n)
#define kcalloc(n, size, flags) calloc(n, size)
#define kzalloc_obj(o) calloc(1, sizeof(o))
#define kzalloc_objs(o, n) calloc(n, sizeof(o))
#define kfree free
#define u64_to_user_ptr(x) ((void *)(uintptr_t)(x))
unsigned long copy_to_user(void *to, const void *from, size_t n);
unsigned long copy_from_user(void *to, const void *from, size_t n);
#define put_user(v, p)                           \
	({                                       \
		typeof(*(p)) v_ = (v);           \
		copy_to_user(p, &v_, sizeof v_); \
	})

/* Bitmaps of 128 bits */
#define XE_MAX_DSS_FUSE_BITS 128
typedef unsigned long xe_dss_mask_t[2], xe_l3_bank_mask_t[1];
#define test_bit(n, m) ((m)[(n) / 64] >> (n) % 64 & 1)
#define set_bit(n, m) ((m)[(n) / 64] |= BIT((n) % 64))
#define clear_bit(n, m) ((m)[(n) / 64] &= ~BIT((n) % 64))
#define bitmap_zero(m, n) ((m)[0] = (m)[1] = 0)
#define bitmap_or(m, a, b, n) ((m)[0] = (a)[0] | (b)[0], (m)[1] = (a)[1] | (b)[1])
#define bitmap_weight(m, n) (__builtin_popcountl((m)[0]) + __builtin_popcountl((m)[1]))
#define find_last_bit(m, n) \
	((m)[1] ? 127 - __builtin_clzl((m)[1]) : (m)[0] ? 63 - __builtin_clzl((m)[0]) : (n))
#define for_each_or_bit(i, a, b, n)     \
	for ((i) = 0; (i) < (n); (i)++) \
	for_each_if(test_bit(i, a) || test_bit(i, b))

/* One thread runs everything, so a mutex only checks its use. */
struct mutex {
	bool held;
};
#define mutex_init(m) ((m)->held = false)
#define mutex_destroy(m) assert(!(m)->held)
#define mutex_lock(m) (assert(!(m)->held), (m)->held = true)
#define mutex_unlock(m) (assert((m)->held), (m)->held = false)
struct work_struct {
	void (*function)(struct work_struct *);
};
struct delayed_work {
	struct work_struct work;
};
struct workqueue_struct;
#define INIT_DELAYED_WORK(w, f) ((w)->work.function = (f))
#define alloc_ordered_workqueue(...) ((struct workqueue_struct *)1)
#define destroy_workqueue(q) ((void)0)
unsigned long msecs_to_jiffies(unsigned ms);
bool queue_delayed_work(struct workqueue_struct *queue, struct delayed_work *work,
			unsigned long jiffies);
bool cancel_delayed_work_sync(struct delayed_work *work);
typedef int wait_queue_head_t, poll_table;
#define init_waitqueue_head(q) ((void)0)
#define poll_wait(...) ((void)0)
#define wake_up(q) ((void)0)
/* Only a blocking read waits, and eustall makes none. */
#define wait_event_interruptible(q, c) (abort(), 0)

/* Files and permission */
#define EPOLLIN 1
#define THIS_MODULE NULL
#define noop_llseek NULL
struct inode;
struct drm_file;
struct file {
	void *private_data;
	unsigned f_flags;
};
struct file_operations {
	void *owner, *llseek;
	int (*release)(struct inode *, struct file *);
	__poll_t (*poll)(struct file *, poll_table *);
	ssize_t (*read)(struct file *, char *, size_t, loff_t *);
	long (*unlocked_ioctl)(struct file *, unsigned, unsigned long),
		(*compat_ioctl)(struct file *, unsigned, unsigned long);
};
int anon_inode_getfd(const char *name, const struct file_operations *ops, void *data, int flags);
struct ctl_table {
	const char *procname;
	void *data;
	int maxlen, mode;
	void *proc_handler, *extra1, *extra2;
};
#define proc_dointvec_minmax NULL
#define SYSCTL_ZERO NULL
#define SYSCTL_ONE NULL
#define register_sysctl(path, table) ((struct ctl_table_header *)(table))
#define unregister_sysctl_table(h) ((void)0)
/** The number in the environment variable `name`. */
long setting(const char *name, long otherwise);
#define perfmon_capable() setting("XE_PERFMON", 1)
#define perf_allow_cpu() (perfmon_capable() ? 0 : -EACCES)
#define devm_add_action_or_reset(dev, f, data) ((void)(f), 0)
#define drm_dev_get(d) ((void)0)
#define drm_dev_put(d) ((void)0)
