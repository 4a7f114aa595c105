#include "executor/child_output.h"

#include <string.h>
#include <unistd.h>

#include "base/secret.h"
#include "base/text.h"
#include "executor/run_log.h"

enum {
    CHUNK = 16 << 10,
    LARGEST_PIPE = 1 << 20,
    /* Well past what the log keeps, so that a secret which straddles its cut is still known. */
    LINE_LIMIT = 4 * RUN_LOG_LINE_LIMIT,
    QUOTE_LIMIT = 500,
};

static void end_line(struct child_output *output) {
    const char *text = buf_text(&output->line);
    tide_log(output->run, "%s", text);
    if (text[strspn(text, " \t")]) {
        struct buf spare = output->last_line;
        output->last_line = output->line;
        output->line = spare;
    }
    buf_truncate(&output->line, 0);
}

/* A return alone ends a line too: it is how a progress bar is drawn. */
static void take_byte(struct child_output *output, char byte) {
    if (byte == '\r' || byte == '\n') {
        if (output->line.length > 0 || (byte == '\n' && !output->after_return))
            end_line(output);
    } else if (output->line.length < LINE_LIMIT) {
        if (byte)
            buf_add_char(&output->line, byte);
        else
            buf_add_text(&output->line, TEXT_REPLACEMENT);
    }
    output->after_return = byte == '\r';
}

bool child_output_read(struct child_output *output, int pipe) {
    char chunk[CHUNK];
    ssize_t length = read(pipe, chunk, sizeof chunk);
    for (ssize_t i = 0; i < length; i++)
        take_byte(output, chunk[i]);
    return length > 0;
}

void child_output_finish(struct child_output *output, int pipe) {
    /* Bounded, since the child may have handed the pipe to a service that goes on writing. */
    for (size_t i = 0; i < LARGEST_PIPE / CHUNK && child_output_read(output, pipe); i++)
        continue;
    if (output->line.length > 0)
        end_line(output);
    FREED char *quote = secret_safe_copy(buf_text(&output->last_line), QUOTE_LIMIT);
    buf_truncate(&output->last_line, 0);
    buf_add_text(&output->last_line, quote);
}

void child_output_drop(struct child_output *output) {
    buf_drop(&output->line);
    buf_drop(&output->last_line);
}
