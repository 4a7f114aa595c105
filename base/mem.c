#include "base/mem.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void mem_require(bool succeeded) {
    if (succeeded)
        return;
    fputs("tidemark: out of memory\n", stderr);
    abort();
}

static void *required(void *memory) {
    mem_require(memory != NULL);
    return memory;
}

static void *allocate_for_jansson(size_t size) {
    return required(malloc(size));
}

void mem_init(void) {
    json_set_alloc_funcs(allocate_for_jansson, free);
}

void *mem_alloc(size_t size) {
    return mem_array(1, size);
}

void *mem_array(size_t count, size_t size) {
    return required(calloc(MAX(count, 1), MAX(size, 1)));
}

void *mem_resize(void *memory, size_t count, size_t size) {
    return required(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

char *mem_strndup(const char *text, size_t length) {
    return required(strndup(text, length));
}

char *mem_strdup(const char *text) {
    return text ? required(strdup(text)) : NULL;
}

char *mem_format(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    mem_require(vasprintf(&text, format, args) >= 0);
    va_end(args);
    return text;
}

void mem_replace(char **slot, const char *text) {
    char *copy = mem_strdup(text); /* First, since `text` may be `*slot`. */
    free(*slot);
    *slot = copy;
}

void *mem_take(void *variable) {
    void *held = NULL;
    void *nothing = NULL;
    memcpy(&held, variable, sizeof held);
    memcpy(variable, &nothing, sizeof nothing);
    return held;
}

void mem_drop(void *variable) {
    free(mem_take(variable));
}
