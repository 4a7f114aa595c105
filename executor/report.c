#include "executor/report.h"

#include "base/json.h"
#include "base/secret.h"

static void add(tide_report *report, const char *verdict, const char *subject, struct buf *text) {
    secret_scrub(text);
    json_t *finding = json_object();
    json_put(finding, "subject", json_text(subject));
    json_put(finding, "verdict", json_text(verdict));
    json_put(finding, "message", json_text(buf_text(text)));
    json_push(report->findings, finding);
}

void tide_report_ok(tide_report *report, const char *subject, const char *format, ...) {
    SCOPED(buf) text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    add(report, "ok", subject, &text);
}

void tide_report_warning(tide_report *report, const char *subject, const char *format, ...) {
    SCOPED(buf) text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    add(report, "warning", subject, &text);
}

void tide_report_failure(tide_report *report, const char *subject, const tide_error *problem) {
    SCOPED(buf) text = {0};
    buf_add_text(&text, problem->text);
    add(report, "failed", subject, &text);
    report->failures++;
}
