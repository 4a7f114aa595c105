#include "scheduler/remote/reports.h"

#include "base/field_parse.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "executor/host.h"
#include "executor/job_log.h"
#include "executor/journal.h"
#include "executor/xxl/config.h"
#include "executor/xxl/wire.h"
#include "scheduler/remote/target.h"

struct delivery {
    const tide_env *env;
    const json_t *items;
    const char *token;
};

/* Version 2.2 nests the result; later ones have it beside the id. Code 0 is no result at all. */
static json_t *read_report(const json_t *item) {
    const json_t *nested = json_object_get(item, "executeResult");
    bool is_flat = xxl_number(item, "handleCode") != 0;
    int64_t code = is_flat ? xxl_number(item, "handleCode") : xxl_number(nested, "code");
    const char *text = is_flat ? json_get_text(item, "handleMsg") : json_get_text(nested, "msg");
    FREED char *message = text ? secret_safe_copy(text, RUN_MESSAGE_LIMIT) : NULL;
    return code ? json_pack("{sI so}", "code", (json_int_t)code, "msg", json_text(message)) : NULL;
}

static bool awaits_report(const struct delivery *delivery, const struct run *run) {
    tide_error spoilt;
    FIELDS struct target *target =
        run->address && !run->report ? target_read(run->target, &spoilt) : NULL;
    return target && text_equal(delivery->token,
                                xxl_token_of(xxl_config_of(delivery->env), target->executor));
}

static void put_report(struct turn *turn, struct run *run, const json_t *report) {
    run->report = json_write(report);
    turn_touch(turn, run);
}

/* A run that was ended without its result stays as it is, since another may have followed it. But
 * its record says what was heard later. */
static void note_if_late(const struct delivery *delivery, struct run *run, const json_t *report,
                         struct turn *turn) {
    if (!awaits_report(delivery, run))
        return;
    FREED char *before = run->message;
    run->message = mem_format("%s; later it reported %s", before ? before : "it was lost",
                              xxl_number(report, "code") == XXL_OK ? "success" : "failure");
    put_report(turn, run, report);
}

static bool take_for_ended(const struct delivery *delivery, int64_t id, const json_t *report,
                           struct turn *turn, tide_error *err) {
    struct run *run = turn->unsaved; /* If this turn has changed it, its row is out of date. */
    while (run && run->id != id)
        run = run->next_unsaved;
    if (!run && !(run = job_log_get(turn->db, id, err)))
        return err->code == TIDE_NOT_FOUND;
    note_if_late(delivery, run, report, turn);
    if (run->unsaved == RUN_SAVED) /* Else the turn frees it, as it is in no lane. */
        run_free(run);
    return true;
}

static bool take_in_turn(struct turn *turn, void *arg, tide_error *err) {
    const struct delivery *delivery = arg;
    for (size_t i = 0; i < json_array_size(delivery->items); i++) {
        const json_t *item = json_array_get(delivery->items, i);
        int64_t id = xxl_number(item, "logId");
        json_auto_t *report = read_report(item);
        struct run *run = lanes_find_run(turn->lanes, id);
        if (report && run && awaits_report(delivery, run))
            put_report(turn, run, report);
        if (report && !run && !take_for_ended(delivery, id, report, turn, err))
            return false;
    }
    return true;
}

bool reports_take(const tide_env *env, const json_t *items, const char *token, tide_error *err) {
    return journal_call(env->host->journal, take_in_turn, &(struct delivery){env, items, token},
                        err);
}
