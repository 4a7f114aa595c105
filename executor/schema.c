#include "executor/schema.h"

#include <stddef.h>

/* Every run touches every index of job_log, so each leads with something that only grows. One that
 * led with the job would dirty a page for each job on every commit. A job's history is found
 * through `id_block` instead: see job_log_search.c. */
const char *const executor_migrations[] = {
    "CREATE TABLE journal ("
    " id {id}, revision BIGINT NOT NULL, last_run_id BIGINT NOT NULL) {table}",

    "INSERT INTO journal (id, revision, last_run_id) VALUES (1, 0, 0)",

    "CREATE TABLE job_log ("
    " id {id}, job VARCHAR(100) NOT NULL, handler VARCHAR(100) NOT NULL,"
    " trigger_type VARCHAR(16) NOT NULL, params {text} NOT NULL, attempt INT NOT NULL,"
    " due_at {time_ms} NOT NULL, started_at {time_ms}, finished_at {time_ms},"
    " status VARCHAR(16) NOT NULL, node VARCHAR(100), message {text}, result {text},"
    " progress {text}, log_lines INT NOT NULL, not_before {time_ms}, kill_reason {text},"
    " first_id BIGINT NOT NULL, origin BIGINT NOT NULL, shard INT NOT NULL DEFAULT 0,"
    " timeout_seconds INT NOT NULL, retries_left INT NOT NULL, retry_delay_seconds INT NOT NULL,"
    " resumptions INT NOT NULL, idempotent INT NOT NULL, owner BIGINT NOT NULL,"
    " revision BIGINT NOT NULL, id_block BIGINT NOT NULL) {table}",

    "CREATE UNIQUE INDEX job_log_claim ON job_log (due_at, job, origin, shard, attempt)",
    "CREATE INDEX job_log_status ON job_log (status)",
    "CREATE INDEX job_log_revision ON job_log (revision)",
    "CREATE INDEX job_log_history ON job_log (id_block, job)",

    "CREATE TABLE run_log ("
    " run_id BIGINT NOT NULL, line INT NOT NULL, logged_at {time_ms} NOT NULL,"
    " text {text} NOT NULL, PRIMARY KEY (run_id, line)) {table}",

    "CREATE TABLE run_request ("
    " run_id {id}, job VARCHAR(100) NOT NULL, request_key VARCHAR(200) NOT NULL,"
    " UNIQUE (job, request_key)) {table}",

    "CREATE TABLE owner ("
    " id {id}, node VARCHAR(100) NOT NULL, serves INT NOT NULL, host VARCHAR(80) NOT NULL,"
    " pid BIGINT NOT NULL, started_ticks BIGINT NOT NULL, renewed_at {time_ms} NOT NULL,"
    " clock_offset_ms BIGINT NOT NULL) {table}",

    "CREATE TABLE alarm ("
    " id {serial}, raised_at {time_ms} NOT NULL, kind VARCHAR(64) NOT NULL,"
    " subject VARCHAR(200) NOT NULL, message {text} NOT NULL) {table}",

    "CREATE INDEX alarm_raised ON alarm (raised_at)",

    "CREATE TABLE audit ("
    " id {serial}, done_at {time_ms} NOT NULL, actor VARCHAR(200) NOT NULL,"
    " action VARCHAR(100) NOT NULL, subject VARCHAR(200) NOT NULL, old_value {text},"
    " new_value {text}) {table}",

    "CREATE INDEX audit_done ON audit (done_at)",

    "ALTER TABLE job_log ADD COLUMN exclusive_groups {text}",

    "ALTER TABLE job_log ADD COLUMN shard_count INT NOT NULL DEFAULT 1",
    "ALTER TABLE job_log ADD COLUMN target {text}",
    "ALTER TABLE job_log ADD COLUMN address VARCHAR(255)",
    "ALTER TABLE job_log ADD COLUMN report {text}",

    "ALTER TABLE owner ADD COLUMN state VARCHAR(16) NOT NULL DEFAULT 'serving'",
    "ALTER TABLE owner ADD COLUMN joined_at {time_ms}",
    "ALTER TABLE owner ADD COLUMN clock_skew_ms BIGINT NOT NULL DEFAULT 0",

    NULL,
};
