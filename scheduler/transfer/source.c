#include "scheduler/transfer/source.h"

#include <string.h>

#include "base/field_parse.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/transfer/batch.h"

enum { PAGE_ROWS = 100, TOTAL_BYTES = 256 << 20 };

#define NUMBER(T, column) TIDE_FIELD(struct T, column)
#define TEXT(T, column) TIDE_FIELD(struct T, column), .fallback = "", .max = TOTAL_BYTES

static const tide_field group_fields[] = {
    {NUMBER(source_group, id)},
    {TEXT(source_group, app_name)},
    {NUMBER(source_group, address_type)},
    {TEXT(source_group, address_list)},
    {TIDE_FIELD(struct source_group, access_token), .fallback = "", .format = TIDE_SECRET},
    {0},
};

static const tide_field info_fields[] = {
    {NUMBER(source_job, id)},
    {NUMBER(source_job, job_group)},
    {TEXT(source_job, job_desc)},
    {TEXT(source_job, name)},
    {TEXT(source_job, add_time)},
    {TEXT(source_job, author)},
    {TEXT(source_job, alarm_email)},
    {TEXT(source_job, job_cron)},
    {TEXT(source_job, schedule_type)},
    {TEXT(source_job, schedule_conf)},
    {TEXT(source_job, misfire_strategy)},
    {TEXT(source_job, executor_route_strategy)},
    {TEXT(source_job, executor_block_strategy)},
    {TEXT(source_job, executor_handler)},
    {TEXT(source_job, executor_param)},
    {NUMBER(source_job, executor_timeout)},
    {NUMBER(source_job, executor_fail_retry_count)},
    {TEXT(source_job, glue_type)},
    {TEXT(source_job, glue_source)},
    {TEXT(source_job, child_jobid)},
    {NUMBER(source_job, trigger_status)},
    {NUMBER(source_job, trigger_next_time)},
    {0},
};

static const tide_field source_fields[] = {
    {TIDE_FIELD(struct source, groups), .table = TIDE_TABLE(struct source_group, group_fields)},
    {TIDE_FIELD(struct source, jobs), .table = TIDE_TABLE(struct source_job, info_fields)},
    {0},
};

/* One of xxl-job's tables, while it is read. */
struct table {
    const char *name;
    const tide_field *fields; /* `id` first. */
    const char *required;     /* The columns that every version has. */
    json_t *columns;          /* Those that this one has, as keys. */
    json_t *rows;
    size_t bytes;
};

static void table_drop(struct table *table) {
    json_decref(table->columns);
    json_decref(table->rows);
}

static bool has_column(const struct table *table, const char *column) {
    return json_object_get(table->columns, column) != NULL;
}

static bool read_columns(struct db *db, struct table *table, tide_error *err) {
    SCOPED(db_rows) *rows = db_query(db,
                                     "SELECT LOWER(column_name) FROM information_schema.columns"
                                     " WHERE table_schema = DATABASE() AND table_name = ?",
                                     DB_ARGS(db_text(table->name)), err);
    if (!rows)
        return false;
    if (db_rows_count(rows) == 0)
        return tide_fail(err, TIDE_INVALID, "there is no table %s that this user may read",
                         table->name);
    table->columns = json_object();
    while (db_next(rows))
        json_put(table->columns, db_get_text(rows, 0), json_true());
    for (const char *rest = table->required; *rest;) {
        FREED char *column = text_next_word(&rest);
        if (!has_column(table, column))
            return tide_fail(err, TIDE_INVALID,
                             "%s has no column %s, as it has from xxl-job 2.2 on", table->name,
                             column);
    }
    return true;
}

static char *select_page(const struct table *table) {
    SCOPED(buf) columns = {0};
    for (const tide_field *field = table->fields; field->name; field++)
        buf_printf(&columns, has_column(table, field->name) ? "%s`%s`" : "%sNULL",
                   columns.length ? ", " : "", field->name);
    return mem_format("SELECT %s FROM %s WHERE id > ? ORDER BY id LIMIT %d", columns.data,
                      table->name, PAGE_ROWS);
}

static void add_row(struct table *table, const struct db_rows *rows) {
    json_t *row = json_object();
    for (int i = 0; table->fields[i].name; i++) {
        json_t *value = json_text(db_get_text(rows, i));
        table->bytes += json_string_length(value);
        json_put(row, table->fields[i].name, value);
    }
    json_push(table->rows, row);
}

static bool read_table(struct db *db, struct table *table, tide_error *err) {
    if (!read_columns(db, table, err))
        return false;
    FREED char *select = select_page(table);
    table->rows = json_array();
    int64_t last_id = INT64_MIN;
    for (size_t count = 0; count == json_array_size(table->rows); count += PAGE_ROWS) {
        SCOPED(db_rows) *rows = db_query(db, select, DB_ARGS(db_int(last_id)), err);
        if (!rows)
            return false;
        while (db_next(rows)) {
            add_row(table, rows);
            last_id = db_get_int(rows, 0);
        }
        if (json_array_size(table->rows) > BATCH_MOST_JOBS || table->bytes > TOTAL_BYTES)
            return tide_fail(err, TIDE_TOO_LARGE, "%s has over %d rows or 256 MiB", table->name,
                             BATCH_MOST_JOBS);
    }
    return true;
}

/* Nothing in the tables tells 2.3 from 3.4: teams widen columns by hand, and upgrade without. */
static enum quartz quartz_of(const struct table *jobs) {
    if (!has_column(jobs, "schedule_type"))
        return QUARTZ_OLD;
    return has_column(jobs, "job_desc") ? QUARTZ_UNKNOWN : QUARTZ_NEW;
}

static struct source *read_tables(struct db_pool *pool, struct cancel *cancel, tide_error *err) {
    SCOPED(table) jobs = {.name = "xxl_job_info",
                          .fields = info_fields,
                          .required = "id job_group executor_handler glue_type trigger_status"};
    SCOPED(table) groups = {
        .name = "xxl_job_group", .fields = group_fields, .required = "id app_name address_type"};
    SCOPED(db) *db = db_acquire(pool, cancel, err);
    if (!db || !read_table(db, &jobs, err) || !read_table(db, &groups, err))
        return NULL;
    json_auto_t *both = json_pack("{sO sO}", "groups", groups.rows, "jobs", jobs.rows);
    struct source *source =
        field_parse((tide_table)TIDE_TABLE(struct source, source_fields), both, NULL, err);
    if (source)
        source->quartz = quartz_of(&jobs);
    return source;
}

struct source *source_load(const char *url, struct cancel *cancel, tide_error *err) {
    if (!text_starts_with(url, "mysql://")) {
        tide_fail(err, TIDE_INVALID, "url: must be mysql://user:password@host:3306/xxl_job%s",
                  text_starts_with(url, "jdbc:") ? ", with no jdbc: and none of its options" : "");
        return NULL;
    }
    SCOPED(db_pool) *pool = db_pool_new(url, (struct db_options){.connections = 1}, err);
    struct source *source = pool ? read_tables(pool, cancel, err) : NULL;
    if (!source)
        tide_wrap(err, "xxl-job's database");
    return source;
}

/* A group and a job both begin with their id. */
static int compare_ids(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

const struct source_group *source_find_group(const struct source *source, int64_t id) {
    return bsearch(&id, source->groups.items, source->groups.count, sizeof(struct source_group),
                   compare_ids);
}

const struct source_job *source_find_job(const struct source *source, int64_t id) {
    return bsearch(&id, source->jobs.items, source->jobs.count, sizeof(struct source_job),
                   compare_ids);
}

tide_time source_next_due(const struct source_job *job) {
    const int64_t year_2200_ms = INT64_C(7258118400000);
    int64_t ms = job->trigger_next_time;
    return (tide_time){job->trigger_status != 0 && ms > 0 && ms < year_2200_ms, ms};
}
