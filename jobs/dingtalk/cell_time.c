#include "jobs/dingtalk/cell_time.h"

#include "jobs/dingtalk/fold.h"
#include "jobs/dingtalk/moment.h"
#include "jobs/dingtalk/number.h"

enum {
    DAY_SECONDS = 24 * 60 * 60,
    DAY_COUNT_DIGITS = 7, /* The year 9999 is about day 2,958,000. */
};

static const char *const flaws[] = {
    [MOMENT_AMBIGUOUS] = "could be day/month or month/day; put the year first",
    [MOMENT_NO_YEAR] = "shows no year; add the year, or choose a date format that shows it",
    [MOMENT_SHORT_YEAR] = "has no four-digit year; put the whole year first",
    [MOMENT_NO_DAY] = "shows no day; add the day, or choose a date format that shows it",
    [MOMENT_NO_SUCH_DAY] = "is not a day in the calendar; correct it",
    [MOMENT_NO_SUCH_TIME] = "is not a time of day; write one from 0:00 to 23:59:59",
    [MOMENT_FRACTION] = "has a fraction of a second, which would be lost; write whole seconds",
    [MOMENT_ZONED] = "has a zone or a range after its time; write one local time",
};

static bool refuse(enum column_type type, const char *why, tide_error *err) {
    const char *example = type == COLUMN_DATE   ? "2026-03-05"
                          : type == COLUMN_TIME ? "09:07"
                                                : "2026-03-05 09:07";
    return tide_fail(err, TIDE_INVALID, "%s, as in %s", why, example);
}

/* The second of the day that a count of days stands for, up to DAY_SECONDS; -1 if it is no count.
 */
static int counted_second(const struct cell *cell) {
    enum { PLACES = 12 };
    static const int64_t one_day = 1000000000000;
    struct number days;
    if (cell->kind != CELL_NUMBER || !number_read_plain(cell->value, &days) || days.negative ||
        number_whole_digits(&days) > DAY_COUNT_DIGITS)
        return -1;
    int64_t fraction = 0;
    for (int place = 0; place < PLACES; place++) {
        int index = days.count + days.exponent + place;
        fraction =
            fraction * 10 + (index >= 0 && index < days.count ? days.digits[index] - '0' : 0);
    }
    return (int)((fraction * DAY_SECONDS + one_day / 2) / one_day);
}

/* Adds the seconds, or the whole time, that the format hides. What is shown is never overruled. */
static void add_hidden_time(const struct cell *cell, struct moment *moment) {
    struct civil *civil = &moment->civil;
    int second = moment->has_seconds ? -1 : counted_second(cell);
    if (second < 0 || second == DAY_SECONDS)
        return;
    if (moment->has_time && second / 60 != civil->hour * 60 + civil->minute)
        return;
    civil->hour = second / 3600;
    civil->minute = second / 60 % 60;
    civil->second = second % 60;
}

/* The format mm:ss shows 90 seconds as 01:30, which reads as half past one. */
static bool hides_hours(const struct cell *cell, const struct moment *moment) {
    int shown = moment->civil.hour * 60 + moment->civil.minute;
    int second = moment->has_date || moment->has_seconds ? -1 : counted_second(cell);
    return shown > 0 && second % 3600 == shown && second / 60 != shown;
}

/* The value is tried second, for a format that shows less than was typed, such as 20,260,305. */
static bool read_moment(struct buf *scratch, const struct cell *cell, enum column_type type,
                        struct moment *moment, tide_error *err) {
    enum moment_verdict verdict = moment_read(fold_cell(scratch, cell->shown), moment);
    if (verdict == MOMENT_OK || (verdict == MOMENT_UNREADABLE &&
                                 moment_read(fold_cell(scratch, cell->value), moment) == MOMENT_OK))
        return true;
    if (verdict != MOMENT_UNREADABLE)
        return refuse(type, flaws[verdict], err);
    struct number number;
    bool plain = number_read(fold_cell(scratch, cell->shown), &number);
    if (type == COLUMN_TIME)
        return refuse(type,
                      plain ? "is a plain number; format the cell as a time, or write the time"
                            : "is not a time; write only the time",
                      err);
    return refuse(type,
                  plain ? "is a plain number; format the cell as a date, or write the date"
                        : "is not a date; write only the date, year first",
                  err);
}

/* A column takes nothing that it would have to cut. An AI table does not say which part of an
 * instant it shows, so there the column's type chooses. */
static bool check_fits(const struct moment *moment, enum column_type type, tide_error *err) {
    const struct civil *civil = &moment->civil;
    if (type == COLUMN_TIME && moment->has_date)
        return refuse(type, "has a date, but the column is mapped as a time; write only the time",
                      err);
    if (type != COLUMN_TIME && !moment->has_date)
        return refuse(type, "shows a time but no date; add the date", err);
    if (type == COLUMN_DATE && (civil->hour || civil->minute || civil->second))
        return refuse(type,
                      "has a time of day; have the column mapped with `type: datetime`, or write "
                      "only the date",
                      err);
    return true;
}

static void add_field(struct buf *out, const char *before, int two_digits) {
    buf_add_text(out, before);
    buf_add(out, (char[]){(char)('0' + two_digits / 10), (char)('0' + two_digits % 10)}, 2);
}

bool cell_time_write(struct buf *out, const struct cell *cell, enum column_type type,
                     tide_error *err) {
    struct moment moment = {0};
    if (!read_moment(out, cell, type, &moment, err) ||
        (cell->kind != CELL_INSTANT && !check_fits(&moment, type, err)))
        return false;
    if (hides_hours(cell, &moment))
        return refuse(type, "shows minutes and seconds; choose a format that shows the hour", err);
    add_hidden_time(cell, &moment);
    buf_truncate(out, 0);
    if (type != COLUMN_TIME) {
        add_field(out, "", moment.civil.year / 100);
        add_field(out, "", moment.civil.year % 100);
        add_field(out, "-", moment.civil.month);
        add_field(out, "-", moment.civil.day);
    }
    if (type != COLUMN_DATE) {
        add_field(out, type == COLUMN_TIME ? "" : " ", moment.civil.hour);
        add_field(out, ":", moment.civil.minute);
        add_field(out, ":", moment.civil.second);
    }
    return true;
}
