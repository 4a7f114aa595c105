#include "scheduler/transfer/import_store.h"

#include "base/json.h"

const char *const import_migrations[] = {
    "CREATE TABLE xxl_import ("
    " kind VARCHAR(8) NOT NULL, name VARCHAR(100) NOT NULL, record {text} NOT NULL,"
    " PRIMARY KEY (kind, name)) {table}",

    NULL,
};

json_t *import_store_load(struct db *db, const char *kind, tide_error *err) {
    SCOPED(db_rows) *rows =
        db_query(db, "SELECT name, record FROM xxl_import WHERE kind = ? ORDER BY name",
                 DB_ARGS(db_text(kind)), err);
    json_t *records = rows ? json_object() : NULL;
    while (rows && db_next(rows)) {
        json_t *record = json_loads(db_get_text(rows, 1), 0, NULL);
        json_put(records, db_get_text(rows, 0), record ? record : json_null());
    }
    return records;
}

bool import_store_save(struct db *db, const char *kind, json_t *records, const json_t *loaded,
                       tide_error *err) {
    const char *name = NULL;
    json_t *record = NULL;
    json_object_foreach (records, name, record) {
        const json_t *before = json_object_get(loaded, name);
        if (json_equal(before, record))
            continue;
        FREED char *text = json_write(record);
        const char *sql = before ? "UPDATE xxl_import SET record = ? WHERE kind = ? AND name = ?"
                                 : "INSERT INTO xxl_import (record, kind, name) VALUES (?, ?, ?)";
        if (db_exec(db, sql, DB_ARGS(db_text(text), db_text(kind), db_text(name)), err) < 0)
            return false;
    }
    return true;
}
