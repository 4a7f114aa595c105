/* Stopping a statement that we have given up on. A server does not notice that its client has gone
 * until it has something to say, and holds the statement's locks until then. */
#include <inttypes.h>

#include "sql/server.h"

/* The server counts in whole seconds, from a moment a little after ours. */
enum { SLACK_SECONDS = 2 };

/* After a restart or a failover the same number is somebody else's, so all else must match too. */
static bool is_still_running(struct db *other, uint64_t thread, int64_t sent_ms, tide_error *err) {
    int64_t seconds = (clock_monotonic_ms(clock_system()) - sent_ms) / SECOND_MS;
    int64_t count = 0;
    return db_query_int(
               other,
               "SELECT COUNT(*) FROM information_schema.PROCESSLIST theirs, "
               "information_schema.PROCESSLIST ours "
               "WHERE ours.ID = CONNECTION_ID() AND theirs.ID = ? AND theirs.ID <> ours.ID "
               "AND theirs.USER = ours.USER AND theirs.DB = ours.DB "
               "AND theirs.COMMAND IN ('Execute', 'Query') AND theirs.TIME BETWEEN ? AND ?",
               DB_ARGS(db_int((int64_t)thread), db_int(seconds - SLACK_SECONDS),
                       db_int(seconds + SLACK_SECONDS)),
               &count, err) &&
           count > 0;
}

bool server_stop_statement(struct db *db, int64_t sent_ms) {
    const struct server_link *link = db->link;
    tide_error unreachable; /* Then the error that the caller already has is the true one. */
    SCOPED(db) *other = db_connect_aside(db->pool, &unreachable);
    if (!other || !is_still_running(other, link->thread, sent_ms, &unreachable))
        return false;
    FREED char *kill = mem_format("KILL %" PRIu64, link->thread);
    return db_exec(other, kill, DB_NO_ARGS, &unreachable) >= 0;
}
