/* config.h: the `dingtalk:` section of the configuration. Any thread. */
#pragma once

#include "base/zone.h"
#include "executor/tidemark.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_INTEGER,
    COLUMN_DECIMAL,
    COLUMN_DATE,
    COLUMN_TIME,
    COLUMN_DATETIME,
    COLUMN_BOOLEAN,
    COLUMN_ENUM,
};
extern const char *const column_type_names[];

enum { SYNC_COLUMN_LIMIT = 200, DECIMAL_DIGITS = 38 };
#define SYNC_ZONE "Asia/Shanghai" /* Unless a sync says otherwise: DingTalk's own. */

/* One column of the target table. */
struct column {
    const char *name;   /* In SQL. Any text that has no control character, quote or brace. */
    tide_texts headers; /* Its names in a sheet; read them with column_headers. */
    enum column_type type;
    bool key; /* Several make one key together; a sync may have none. */
    bool required;
    bool fill_down;
    tide_texts values;  /* Of an enum, as they are stored. */
    int64_t max_length; /* Of text, in characters; read it with column_max_length. */
    int64_t scale;      /* Of a decimal: digits after the point, out of DECIMAL_DIGITS. */
    bool round;
};

enum document_kind { KIND_DETECT, KIND_SPREADSHEET, KIND_AI_TABLE };
extern const char *const document_kind_names[];

struct sync {
    const char *name;
    tide_texts urls;
    enum document_kind kind;
    tide_texts sheets; /* None is all. */
    const char *table;
    tide_list columns; /* Of struct column; at least one. */
    const char *window_column;
    const char *zone; /* Read it with sync_zone. */
    int64_t max_bad_percent;
    int64_t max_shrink_percent;
    int64_t keep_days;
};

struct dingtalk_config {
    const char *base_url;
    const char *app_key;
    const char *app_secret;
    const char *operator_id;
    tide_list syncs; /* Of struct sync. */

    int64_t timeout_ms;
    int64_t pace_ms;
    int64_t cells_per_call;
    int64_t call_tries;
    int64_t retry_ms;
    int64_t monthly_calls;
    int64_t max_attempt;
    int64_t max_wait_ms;
};

struct dingtalk_file {
    struct dingtalk_config dingtalk;
};
extern const tide_field dingtalk_file_fields[];

const struct dingtalk_config *dingtalk_config(const tide_env *env);
bool dingtalk_config_validate(const tide_env *env, tide_error *err);
/* The section is optional. This fails, saying what to add, when the file has none. */
bool dingtalk_config_require(const tide_env *env, tide_error *err);
/* The sync of that name; for NULL, the only one. Fails as TIDE_INVALID, naming those there are. */
const struct sync *sync_find(const tide_env *env, const char *name, tide_error *err);

static inline const struct column *sync_column(const struct sync *sync, size_t index) {
    return (const struct column *)sync->columns.items + index;
}
const struct column *sync_column_named(const struct sync *sync, const char *name); /* Or NULL. */
/* In which an AI table's instants are read as dates and times. */
const struct zone *sync_zone(const struct sync *sync);
/* Those given, or else the column's own name. */
tide_texts column_headers(const struct column *column);
int64_t column_max_length(const struct column *column);
bool column_name_is_ours(const char *name); /* Every target table has it already. */
