#include "jobs/dingtalk/schema.h"

#include <stddef.h>

/* Part of released steps: never edit these. */
#define ROW_PLACE                                                            \
    " sync_run_id BIGINT NOT NULL, source_sheet_name VARCHAR(500) NOT NULL," \
    " source_row_no BIGINT NOT NULL,"
#define KEYED_BY_PLACE " PRIMARY KEY (sync_run_id, source_sheet_name, source_row_no)) {table}"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): most statements take several lines. */
const char *const dingtalk_migrations[] = {
    /* quota.c */
    "CREATE TABLE dingtalk_calls ("
    " month VARCHAR(7) NOT NULL PRIMARY KEY, calls BIGINT NOT NULL,"
    " warned_at_calls BIGINT NOT NULL) {table}",

    "CREATE TABLE sync_runs ("
    " sync_run_id {serial},"
    " request_id VARCHAR(64) NOT NULL UNIQUE,"
    " sync_name VARCHAR(100) NOT NULL,"
    " target_table VARCHAR(64) NOT NULL,"
    " operator_id VARCHAR(128) NOT NULL,"
    " source_url {text} NOT NULL," /* A line for each link. */
    " start_window {time},"
    " end_window {time},"
    " windowed INTEGER NOT NULL," /* The window filtered its rows. */
    " replay_of BIGINT,"
    " triggered_by VARCHAR(255) NOT NULL,"
    " job_log_id BIGINT NOT NULL," /* The run that last worked on it. */
    " started_at {time_ms} NOT NULL,"
    " finished_at {time_ms},"
    " status VARCHAR(16) NOT NULL,"
    " failed_stage VARCHAR(16),"
    " stage_error_code VARCHAR(32),"
    " stage_error_message {text},"
    " snapshot_at {time_ms},"    /* NULL until the snapshot is complete. */
    " mapping_hash VARCHAR(64)," /* Of the mapping that told its data rows from its frame rows. */
    " sheet_count INTEGER NOT NULL,"
    " row_counts_json {text} NOT NULL,"
    " warnings_json {text} NOT NULL,"
    " attempt INTEGER NOT NULL,"
    " max_attempt INTEGER NOT NULL,"
    " has_rows INTEGER NOT NULL," /* The target table may hold rows of it. */
    " created_at {time_ms} NOT NULL,"
    " updated_at {time_ms} NOT NULL"
    ") {table}",
    "CREATE INDEX sync_runs_by_snapshot ON sync_runs (target_table, status, snapshot_at)",

    "CREATE TABLE sync_raw_rows (" ROW_PLACE
    " raw_json {text} NOT NULL, row_hash VARCHAR(64) NOT NULL," KEYED_BY_PLACE,
    /* Titles, notes and headers: the rest of a snapshot. */
    "CREATE TABLE sync_frame_rows (" ROW_PLACE
    " raw_json {text} NOT NULL, row_hash VARCHAR(64) NOT NULL," KEYED_BY_PLACE,
    "CREATE TABLE sync_bad_rows (" ROW_PLACE
    " column_name VARCHAR(64), cell_value {text}, reason {text} NOT NULL," KEYED_BY_PLACE,
    "CREATE TABLE sync_duplicate_rows (" ROW_PLACE " key_value {text} NOT NULL,"
    " first_sheet_name VARCHAR(500) NOT NULL, first_row_no BIGINT NOT NULL," KEYED_BY_PLACE,

    "CREATE TABLE sync_targets ("
    " target_table VARCHAR(64) NOT NULL PRIMARY KEY,"
    " held_by BIGINT NOT NULL," /* A run, or 0. */
    " fence BIGINT NOT NULL,"
    " layout {text}" /* JSON: the columns as they were last made. */
    ") {table}",

    NULL,
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
