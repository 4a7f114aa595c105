/* A job's history comes from the index on (id_block, job). Writes touch only its newest block, and
 * a search probes each block once: 2,500 probes for ten million rows, however rare the job. */
#include "executor/job_log_search.h"

#include "base/buf.h"
#include "base/json.h"
#include "executor/job_log.h"
#include "sql/bulk.h"

enum { BLOCKS_PER_QUERY = 64 };

struct search {
    struct db *db;
    const struct run_filter *filter;
    const struct zone *zone;
    json_t *found;
};

static int64_t still_wanted(const struct search *search) {
    return search->filter->limit - (int64_t)json_array_size(search->found);
}

/* With a job, looks only in the blocks from `top_block` down. */
static struct db_rows *select_ids(const struct search *search, int64_t top_block, tide_error *err) {
    const struct run_filter *filter = search->filter;
    SCOPED(buf) sql = {0};
    SCOPED(db_batch) args = {0};
    buf_add_text(&sql, "SELECT id FROM job_log WHERE id < ?");
    db_batch_add(&args, DB_ARGS(db_int(filter->before_id ? filter->before_id : INT64_MAX)));
    if (filter->status != RUN_NEW) {
        buf_add_text(&sql, " AND status = ?");
        db_batch_add(&args, DB_ARGS(db_text(run_status_names[filter->status])));
    }
    if (filter->job) {
        FREED char *marks = db_placeholders(BLOCKS_PER_QUERY);
        buf_printf(&sql, " AND job = ? AND id_block IN (%s)", marks);
        db_batch_add(&args, DB_ARGS(db_text(filter->job)));
        for (int64_t i = 0; i < BLOCKS_PER_QUERY; i++)
            db_batch_add(&args, DB_ARGS(db_int(top_block - i)));
    }
    buf_printf(&sql, " ORDER BY %sid DESC LIMIT ?", filter->job ? "id_block DESC, job DESC, " : "");
    db_batch_add(&args, DB_ARGS(db_int(still_wanted(search))));
    return db_query(search->db, buf_text(&sql), db_batch_args(&args), err);
}

static bool add_matches(struct search *search, int64_t top_block, tide_error *err) {
    SCOPED(db_rows) *ids = select_ids(search, top_block, err);
    while (ids && db_next(ids)) {
        SCOPED(run) *run = job_log_get(search->db, db_get_int(ids, 0), err);
        if (run)
            json_push(search->found, run_to_json(run, search->zone));
        else if (err->code != TIDE_NOT_FOUND) /* Retention may just have taken it. */
            return false;
    }
    return ids != NULL;
}

static bool search_blocks(struct search *search, tide_error *err) {
    int64_t oldest_id = 0;
    int64_t newest_id = 0;
    if (!db_query_int(search->db, "SELECT MIN(id) FROM job_log", DB_NO_ARGS, &oldest_id, err) ||
        !db_query_int(search->db, "SELECT MAX(id) FROM job_log", DB_NO_ARGS, &newest_id, err))
        return false;
    if (search->filter->before_id)
        newest_id = MIN(newest_id, search->filter->before_id);
    for (int64_t block = newest_id / JOB_LOG_BLOCK;
         block >= oldest_id / JOB_LOG_BLOCK && still_wanted(search) > 0; block -= BLOCKS_PER_QUERY)
        if (!add_matches(search, block, err))
            return false;
    return true;
}

json_t *job_log_search(struct db *db, const struct run_filter *filter, const struct zone *zone,
                       tide_error *err) {
    json_auto_t *found = json_array();
    struct search search = {db, filter, zone, found};
    bool searched = filter->job ? search_blocks(&search, err) : add_matches(&search, 0, err);
    return searched ? json_incref(found) : NULL;
}
