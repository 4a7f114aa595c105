/* mem.h: allocation, and freeing by scope. Any thread.
 *
 * Running out of memory ends the process. Every input is bounded, so it means that the machine is
 * in trouble, and a crash is a path that we recover from and test; thousands of error branches
 * that never run would not be. So nothing here returns NULL, nor does a jansson constructor that
 * is given valid UTF-8. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNUSED __attribute__((unused))
#define CONTAINER_OF(pointer, type, member) ((type *)mem_before(pointer, offsetof(type, member)))
static inline void *mem_before(const void *member, size_t offset) {
    return (char *)member - offset;
}

/* `SCOPED(job) *job = ...` calls `job_drop(&job)` on every way out of the scope. Initialise at the
 * declaration, hand over with TAKE, and never `goto` past it. */
#define SCOPED(type) __attribute__((cleanup(type##_drop))) struct type
/* Defines the `_drop` of a pointer that `release` frees. */
#define DEFINE_DROP(type, release)                              \
    UNUSED static inline void type##_drop(struct type **held) { \
        if (*held)                                              \
            release(*held);                                     \
    }
/* `FREED char *text = ...` frees plain memory in the same way. */
#define FREED __attribute__((cleanup(mem_drop)))
/* The value of a scoped pointer, which becomes NULL. */
#define TAKE(pointer) ((__typeof__(pointer))mem_take(&(pointer)))

/* Makes jansson allocate as we do. Call it once, before any other thread exists. */
void mem_init(void);

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))
NEVER_NULL void *mem_alloc(size_t size);               /* Zeroed. */
NEVER_NULL void *mem_array(size_t count, size_t size); /* Zeroed. */
NEVER_NULL void *mem_resize(void *memory, size_t count, size_t size);
NEVER_NULL char *mem_strndup(const char *text, size_t length);
NEVER_NULL char *mem_format(const char *format, ...) TIDE_PRINTF(1);
char *mem_strdup(const char *text); /* NULL for NULL. */
/* Frees `*slot` and puts a copy of `text`, which may be NULL, in its place. */
void mem_replace(char **slot, const char *text);
/* Ends the process if `succeeded` is false. For calls that fail only for lack of memory. */
void mem_require(bool succeeded);

void mem_drop(void *variable);
void *mem_take(void *variable);
