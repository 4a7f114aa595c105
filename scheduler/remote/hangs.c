#include "scheduler/remote/hangs.h"

#include <string.h>
#include <uthash.h>

#include "base/clock.h"
#include "base/mem.h"

/* In real time, as a call's timeout is. It outlasts the next call, which renews or ends it. */
#define REMEMBERED_MS (12 * SECOND_MS)

struct line {
    size_t calls;
    int64_t hung_until;
    UT_hash_handle hh;
    char address[];
};

static bool is_line_hung(const struct line *line) {
    return line->hung_until > sync_deadline(0);
}

static void remove_line(struct hangs *hangs, struct line *line) {
    HASH_DEL(hangs->by_address, line);
    free(line);
}

/* Addresses come and go, so each new one clears out those of which there is nothing to say. */
static struct line *line_to(struct hangs *hangs, const char *address) {
    struct line *line = NULL;
    HASH_FIND_STR(hangs->by_address, address, line);
    if (line)
        return line;
    for (struct line *each = hangs->by_address, *next; each; each = next) {
        next = each->hh.next;
        if (each->calls == 0 && !is_line_hung(each))
            remove_line(hangs, each);
    }
    size_t size = strlen(address) + 1;
    line = mem_alloc(sizeof *line + size);
    memcpy(line->address, address, size);
    HASH_ADD_STR(hangs->by_address, address, line);
    return line;
}

void hangs_init(struct hangs *hangs) {
    hangs->by_address = NULL;
    sync_init(&hangs->mutex, NULL);
}

void hangs_destroy(struct hangs *hangs) {
    while (hangs->by_address)
        remove_line(hangs, hangs->by_address);
    sync_destroy(&hangs->mutex, NULL);
}

bool hangs_include(struct hangs *hangs, const char *address) {
    LOCKED(&hangs->mutex);
    return is_line_hung(line_to(hangs, address));
}

void hangs_note(struct hangs *hangs, const char *address, bool is_hung) {
    LOCKED(&hangs->mutex);
    line_to(hangs, address)->hung_until = is_hung ? sync_deadline(REMEMBERED_MS) : 0;
}

bool hangs_begin_call(struct hangs *hangs, const char *address, bool insists) {
    LOCKED(&hangs->mutex);
    struct line *line = line_to(hangs, address);
    bool may = insists || line->calls == 0 || !is_line_hung(line);
    line->calls += may;
    return may;
}

void hangs_end_call(struct hangs *hangs, const char *address) {
    LOCKED(&hangs->mutex);
    line_to(hangs, address)->calls--;
}
