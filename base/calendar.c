#include "base/calendar.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum { DAY_SECONDS = 86400, DAYS_IN_400_YEARS = 146097 };

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int days_before_month(int year, int month) {
    static const int days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    assert(month >= 1 && month <= 13);
    return days[month - 1] + (month > 2 && is_leap(year));
}

static int64_t first_day_of_year(int year) {
    const int64_t days_before_1970 = 719162;
    int64_t past = year - 1;
    int64_t leap_days = floor_div(past, 4) - floor_div(past, 100) + floor_div(past, 400);
    return past * 365 + leap_days - days_before_1970;
}

int calendar_days_in_month(int year, int month) {
    return days_before_month(year, month + 1) - days_before_month(year, month);
}

int64_t calendar_day_number(int year, int month, int day) {
    return first_day_of_year(year) + days_before_month(year, month) + day - 1;
}

int calendar_weekday(int64_t day_number) {
    int64_t since_a_sunday = day_number + 4;
    return (int)(since_a_sunday - floor_div(since_a_sunday, 7) * 7);
}

static bool within(int value, int low, int high) {
    return value >= low && value <= high;
}

bool civil_is_valid(struct civil civil) {
    return within(civil.year, 1, 9999) && within(civil.month, 1, 12) &&
           within(civil.day, 1, calendar_days_in_month(civil.year, civil.month)) &&
           within(civil.hour, 0, 23) && within(civil.minute, 0, 59) && within(civil.second, 0, 59);
}

int64_t civil_to_seconds(struct civil civil) {
    int64_t day_number = calendar_day_number(civil.year, civil.month, civil.day);
    return day_number * DAY_SECONDS + civil.hour * 3600 + civil.minute * 60 + civil.second;
}

struct civil civil_from_seconds(int64_t seconds) {
    int64_t day_number = floor_div(seconds, DAY_SECONDS);
    int second_of_day = (int)(seconds - day_number * DAY_SECONDS);
    /* Each guess is never too low, and at most two too high. */
    int year = 1971 + (int)floor_div(day_number * 400, DAYS_IN_400_YEARS);
    while (first_day_of_year(year) > day_number)
        year--;
    int day_of_year = (int)(day_number - first_day_of_year(year));
    int month = day_of_year >= 334 ? 12 : day_of_year / 29 + 1;
    while (days_before_month(year, month) > day_of_year)
        month--;
    return (struct civil){
        .year = year,
        .month = month,
        .day = day_of_year - days_before_month(year, month) + 1,
        .hour = second_of_day / 3600,
        .minute = second_of_day / 60 % 60,
        .second = second_of_day % 60,
    };
}

static void write_digits(char *out, int count, int value) {
    for (; count > 0; value /= 10)
        out[--count] = (char)('0' + value % 10);
}

/* Not snprintf: every run writes three of these, on the path that decides how late it starts. */
struct time_text stamp_millis(int64_t ms) {
    int64_t seconds = floor_div(ms, 1000);
    struct civil civil = civil_from_seconds(seconds);
    struct time_text stamp = {"YYYY-MM-DD HH:MM:SS.mmm"};
    write_digits(stamp.text, 4, civil.year);
    write_digits(stamp.text + 5, 2, civil.month);
    write_digits(stamp.text + 8, 2, civil.day);
    write_digits(stamp.text + 11, 2, civil.hour);
    write_digits(stamp.text + 14, 2, civil.minute);
    write_digits(stamp.text + 17, 2, civil.second);
    write_digits(stamp.text + 20, 3, (int)(ms - seconds * 1000));
    return stamp;
}

struct time_text stamp_seconds(int64_t ms) {
    struct time_text stamp = stamp_millis(ms);
    stamp.text[strlen("YYYY-MM-DD HH:MM:SS")] = '\0';
    return stamp;
}

static int read_digits(const char *text, int count) {
    int value = 0;
    for (int i = 0; i < count; i++)
        value = value * 10 + (text[i] - '0');
    return value;
}

/* Reads nothing, or a point and digits, to the end of `text`. */
static bool read_fraction(const char *text, int *ms) {
    *ms = 0;
    if (*text == '\0')
        return true;
    if (text[0] != '.' || text[1] == '\0')
        return false;
    text++;
    for (int weight = 100; isdigit((unsigned char)*text); weight /= 10)
        *ms += (*text++ - '0') * weight;
    return *text == '\0';
}

bool stamp_parse(const char *text, int64_t *ms) {
    static const char shape[] = "0000-00-00 00:00:00";
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !isdigit((unsigned char)text[i]) : text[i] != shape[i])
            return false;
    struct civil civil = {read_digits(text, 4),      read_digits(text + 5, 2),
                          read_digits(text + 8, 2),  read_digits(text + 11, 2),
                          read_digits(text + 14, 2), read_digits(text + 17, 2)};
    int fraction_ms = 0;
    if (!civil_is_valid(civil) || !read_fraction(text + strlen(shape), &fraction_ms))
        return false;
    *ms = civil_to_seconds(civil) * 1000 + fraction_ms;
    return true;
}
