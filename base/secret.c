#include "base/secret.h"

#include <string.h>

#include "base/sync.h"
#include "base/text.h"

enum { SHORTEST_SECRET = 8, MOST_SECRETS = 4096 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *secrets[MOST_SECRETS];
static size_t remembered; /* Past MOST_SECRETS the oldest is forgotten. */

void secret_remember(const char *secret) {
    if (!secret || strlen(secret) < SHORTEST_SECRET)
        return;
    LOCKED(&mutex);
    for (size_t i = 0; i < MIN(remembered, MOST_SECRETS); i++)
        if (strcmp(secrets[i], secret) == 0)
            return;
    mem_replace(&secrets[remembered++ % MOST_SECRETS], secret);
}

static void scrub_one(struct buf *text, const char *secret) {
    const char *rest = buf_text(text);
    const char *found = strstr(rest, secret);
    if (!found)
        return;
    struct buf scrubbed = {0};
    for (; found; found = strstr(rest, secret)) {
        buf_add(&scrubbed, rest, (size_t)(found - rest));
        buf_add_text(&scrubbed, "***");
        rest = found + strlen(secret);
    }
    buf_add_text(&scrubbed, rest);
    buf_drop(text);
    *text = scrubbed;
}

void secret_scrub(struct buf *text) {
    LOCKED(&mutex);
    for (size_t i = 0; i < MIN(remembered, MOST_SECRETS); i++)
        scrub_one(text, secrets[i]);
}

char *secret_safe_copy(const char *text, size_t limit) {
    SCOPED(buf) scrubbed = {0};
    buf_add_text(&scrubbed, text);
    secret_scrub(&scrubbed);
    size_t size = MIN(scrubbed.length * strlen(TEXT_REPLACEMENT), limit) + 1;
    char *copy = mem_alloc(size);
    text_fit(copy, size, buf_text(&scrubbed));
    return mem_resize(copy, strlen(copy) + 1, 1);
}
