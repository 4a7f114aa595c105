#include "jobs/sqltask/sqltask.h"

#include "jobs/sqltask/datasource.h"
#include "jobs/sqltask/outbox_operations.h"
#include "jobs/sqltask/outbox_relay.h"

static const tide_handler *const handlers[] = {
    &outbox_relay_handler,
    NULL,
};

static const tide_operation operations[] = {
    {
        .command = "outbox list",
        .route = "GET /api/v1/outbox/messages",
        .role = TIDE_VIEWER,
        .help = "List an outbox's messages, oldest first, and what keeps each one",
        .input = TIDE_TABLE(struct outbox_input, outbox_list_fields),
        .columns = "messages: id message_id task_id state attempts due_at held_by reason",
        .run = outbox_list,
    },
    {
        .command = "outbox show",
        .arguments = "message_id",
        .route = "GET /api/v1/outbox/messages/{message_id}",
        .role = TIDE_VIEWER,
        .help = "Show a message, with its content",
        .input = TIDE_TABLE(struct outbox_input, outbox_message_fields),
        .run = outbox_show,
    },
    {
        .command = "outbox requeue",
        .arguments = "message_ids...",
        .route = "POST /api/v1/outbox/requeue",
        .role = TIDE_OPERATOR,
        .help = "Make messages due at once, and start their counts again",
        .input = TIDE_TABLE(struct outbox_input, outbox_requeue_fields),
        .run = outbox_requeue,
    },
    {
        .command = "outbox skip",
        .arguments = "message_id",
        .route = "POST /api/v1/outbox/messages/{message_id}/skip",
        .role = TIDE_OPERATOR,
        .help = "Give a message up, so that the rest of its task can go",
        .input = TIDE_TABLE(struct outbox_input, outbox_message_fields),
        .run = outbox_skip,
    },
    {
        .command = "outbox report",
        .arguments = "datasource message_id status",
        .route = "POST /api/v1/outbox/callback/{datasource}",
        .role = TIDE_OPERATOR,
        .help = "Say that a message was consumed, or that its consumer failed",
        .input = TIDE_TABLE(struct outbox_input, outbox_report_fields),
        .run = outbox_report,
        .admits = outbox_admits_receiver,
    },
    {0},
};

const tide_module tide_sqltask_module = {
    .name = "sqltask",
    .handlers = handlers,
    .operations = operations,
    .config = TIDE_TABLE(struct sqltask_file, sqltask_file_fields),
    .validate = sqltask_config_validate,
    .start = datasources_start,
    .stop = datasources_stop,
};
