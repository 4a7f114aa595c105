/* service.h: one call to DingTalk, with its token, its pace, its count and its retries. Blocking;
 * any thread. */
#pragma once

#include "jobs/dingtalk/refusal.h"

struct service_call {
    const char *document; /* Whose pace it keeps. */
    const char *path;     /* Encoded. */
    const char *select;   /* Optional. */
    const json_t *body;   /* With one it is a POST. */
    /* Whether a 2xx holds what was asked for. */
    bool (*is_whole)(const json_t *reply, const void *arg);
    const void *arg;
    bool can_shrink; /* After a timeout the caller will ask for less, so do not repeat this. */

    enum refusal_kind refusal; /* Set on failure, as the source's fault is. */
};

/* A new reference to the reply. */
json_t *service_send(struct source *source, struct service_call *call, tide_error *err);
/* Succeeds if the service gives the app a token, or has. */
bool service_sign_in(struct source *source, tide_error *err);

/* ".../sheets" of a document, with "/ID" if a sheet is given, and then `rest`. Free it. */
char *service_path(enum document_kind kind, const char *document, const char *sheet,
                   const char *rest);
/* An `is_whole` for {"value": [...]} whose items each have a name, and the text `arg` too. */
bool service_is_list(const json_t *reply, const void *arg);

/* Fails the source's read because the sheet has changed, as `how` says. */
bool service_fail_as_edited(struct source *source, const char *how, tide_error *err);
