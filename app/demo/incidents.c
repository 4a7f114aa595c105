#include "app/demo/incidents.h"

#include <stdio.h>

#include "app/demo/night.h"
#include "app/print.h"
#include "base/json.h"

enum { INCIDENTS = 24, UNDATED = 7, REGRADED = 3 };

/* As people keep it: a title, stray marks in the header, and dates in several styles. */
static json_t *make_rows(bool is_edited) {
    static const char *const styles[] = {"2026/3/%d 9:07", "2026年3月%d日 9时07分", "2026.3.%d"};
    static const char *const levels[] = {"P1", "p2", "Ｐ３", "P4"};
    json_t *rows = json_pack("[[s][ssss]]", "三月故障台账", "故障编号*", " 标题", "故障等级：",
                             "最后更新时间");
    for (int i = 1; i <= INCIDENTS; i++) {
        bool is_undated = i == UNDATED && !is_edited;
        json_push(rows, json_pack("[ooso]", json_sprintf("INC-%03d", i),
                                  json_sprintf("%d 号仓出库超时", i),
                                  levels[is_edited && i == REGRADED ? 0 : i % 4],
                                  json_sprintf(is_undated ? "3/%d/2026" : styles[i % 3], i)));
    }
    return rows;
}

static bool edit_and_sync(const struct stage *stage, bool is_edited, tide_error *err) {
    json_auto_t *sheet = json_pack("{ss ss s{so}}", "document", INCIDENTS_DOCUMENT, "name", "华东",
                                   "content", "rows", make_rows(is_edited));
    FREED char *body = json_write(sheet);
    json_auto_t *put = stage_ask(stage, &stage->sandbox, "/sandbox/dingtalk/sheets", body, err);
    return put && night_run_job(stage, "incidents", "{\"params\": {\"force\": true}}", err);
}

struct step {
    const char *name, *title;
    const char *path, *body;
    const char *columns;
};

static bool take(const struct stage *stage, const struct step *step, bool quietly, json_t *replies,
                 tide_error *err) {
    json_t *reply = stage_ask(stage, &stage->daemon, step->path, step->body, err);
    if (!reply)
        return false;
    json_put(replies, step->name, reply);
    if (!quietly) {
        printf("\n%s:\n", step->title);
        print_reply(reply, step->columns, false);
    }
    return true;
}

json_t *incidents_play(const struct stage *stage, bool quietly, tide_error *err) {
#define BATCHES "/api/v1/sync/batches/"
    static const struct step steps[] = {
        {"batch", "What the sheet gave, from `tidemark sync show 1`", BATCHES "1", NULL,
         "sheets: name fetched loaded bad duplicate"},
        {"bad_rows", "What was not guessed at, from `tidemark sync bad-rows 1`",
         BATCHES "1/bad-rows", NULL, "rows: sheet row value reason"},
        {"diff", "What its author then changed, from `tidemark sync diff 1 2`", BATCHES "1/diff/2",
         NULL, "changes: change key column before after"},
        {"rollback", "Readers see the first batch again after `tidemark sync rollback 2`",
         BATCHES "2/rollback", "", NULL},
    };
    (void)fprintf(stderr, "A job copies a simulated DingTalk sheet into a table, before and after "
                          "an edit.\n");
    json_auto_t *document = stage_ask(stage, &stage->sandbox, "/sandbox/dingtalk/documents",
                                      "{\"id\": \"" INCIDENTS_DOCUMENT "\"}", err);
    if (!document || !edit_and_sync(stage, false, err) || !edit_and_sync(stage, true, err))
        return NULL;
    json_auto_t *replies = json_object();
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (!take(stage, &steps[i], quietly, replies, err))
            return NULL;
    return json_incref(replies);
}
