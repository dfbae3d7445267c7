/* The calling thread's native frames, Python frames and ranges, under one number. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Call it outside any callback, because it opens libraries. */
void eustall_hook_stacks_start(void);

/** 0 if stacks are not wanted, or there is no room. Call it without the lock of hook/launches.h. */
uint32_t eustall_hook_stack_number(void);

/**
 * The stack of that call, within further ranges. They count also if stacks are not wanted.
 *
 * @param ranges Outermost first. Their names must last.
 */
uint32_t eustall_hook_stack_within(const char *const *ranges, size_t count);

/** @param name Must last. May be NULL. */
void eustall_hook_begin_range(const char *name);
void eustall_hook_end_range(void);
