#include "jobs/dingtalk/number.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/scan.h"

enum { EXPONENT_LIMIT = 400 }; /* Past any double's. */

static const char *const currencies[] = {"¥",   "$",   "€",   "£",      "us$", "hk$", "cn¥",
                                         "rmb", "cny", "usd", "人民币", "元",  NULL};

static const struct {
    const char *name;
    int exponent;
} units[] = {{"%", -2}, {"‰", -3}, {"万", 4}, {"亿", 8}};

static int count_digits(const char *at) {
    int count = 0;
    while (count <= EXPONENT_LIMIT && isdigit((unsigned char)at[count]))
        count++;
    return count;
}

static bool take_digits(const char **at, struct number *number, bool fraction) {
    for (; isdigit((unsigned char)**at); ++*at) {
        if (number->count == NUMBER_DIGITS || number->exponent < -EXPONENT_LIMIT)
            return false;
        if (number->count > 0 || **at != '0')
            number->digits[number->count++] = **at;
        number->exponent -= fraction;
    }
    return true;
}

/* Groups must be of three: 1,23 and 0,123 are fractions in much of the world. */
static bool scan_whole(const char **at, struct number *number, bool grouped) {
    int lead = count_digits(*at);
    grouped = grouped && lead >= 1 && lead <= 3 && **at != '0';
    if (!take_digits(at, number, false))
        return false;
    char mark = **at;
    if (!grouped || (mark != ',' && mark != ' ' && mark != '\''))
        return true;
    while (**at == mark && count_digits(*at + 1) == 3) {
        ++*at;
        if (!take_digits(at, number, false))
            return false;
    }
    return true;
}

static bool scan_magnitude(const char **at, struct number *number, bool grouped) {
    if (!isdigit((unsigned char)(*at)[**at == '.']) || !scan_whole(at, number, grouped))
        return false;
    if (**at == '.') {
        ++*at;
        if (!take_digits(at, number, true))
            return false;
    }
    if (**at != 'e' && **at != 'E')
        return true;
    ++*at;
    int sign = scan_sign(at) < 0 ? -1 : 1;
    int power = 0;
    if (!scan_digits(at, 1, 3, &power) || power > EXPONENT_LIMIT)
        return false;
    number->exponent += sign * power;
    number->abridged = number->exponent > 0;
    return true;
}

static void drop_last_zeros(struct number *number) {
    for (; number->count > 0 && number->digits[number->count - 1] == '0'; number->count--)
        number->exponent++;
    if (number->count == 0)
        *number = (struct number){0};
}

bool number_read_plain(const char *text, struct number *number) {
    *number = (struct number){.negative = *text == '-'};
    text += number->negative;
    if (!scan_magnitude(&text, number, false) || *text)
        return false;
    drop_last_zeros(number);
    return true;
}

/* A word, and a blank after it. */
static bool scan_mark(const char **at, const char *word) {
    if (**at != *word || !scan_word(at, word))
        return false;
    scan_blanks(at);
    return true;
}

static bool scan_currency(const char **at) {
    for (const char *const *currency = currencies; *currency; currency++)
        if (scan_mark(at, *currency))
            return true;
    return false;
}

static int scan_unit(const char **at) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (scan_mark(at, units[i].name))
            return units[i].exponent;
    return 0;
}

bool number_read(const char *text, struct number *number) {
    if (number_read_plain(text, number))
        return true;
    bool priced = scan_currency(&text);
    bool bracketed = scan_mark(&text, "("); /* An accountant's minus. */
    *number =
        (struct number){.negative = bracketed || scan_mark(&text, "-") || scan_mark(&text, "−")};
    if (!number->negative)
        scan_mark(&text, "+");
    if (!priced)
        scan_currency(&text);
    if (!scan_magnitude(&text, number, true))
        return false;
    scan_blanks(&text);
    number->exponent += scan_unit(&text);
    scan_currency(&text);
    drop_last_zeros(number);
    return (!bracketed || scan_word(&text, ")")) && !*text;
}

bool number_equal(const struct number *a, const struct number *b) {
    return a->negative == b->negative && a->exponent == b->exponent && a->count == b->count &&
           memcmp(a->digits, b->digits, (size_t)a->count) == 0;
}

int number_whole_digits(const struct number *number) {
    return MAX(number->count + number->exponent, 0);
}

int number_places(const struct number *number) {
    return MAX(-number->exponent, 0);
}

void number_round(struct number *number, int places) {
    if (number_places(number) <= places)
        return;
    int kept = number->count + number->exponent + places;
    bool up = kept >= 0 && number->digits[kept] >= '5';
    number->count = MAX(kept, 0);
    number->exponent = -places;
    for (; up && number->count > 0 && number->digits[number->count - 1] == '9'; number->count--)
        number->exponent++;
    if (up && number->count == 0)
        number->digits[number->count++] = '1';
    else if (up)
        number->digits[number->count - 1]++;
    drop_last_zeros(number);
}

void number_settle(struct number *number) {
    number_round(number, MAX(JSON_DIGITS - (number->count + number->exponent), 0));
}

static void add_zeros(struct buf *out, int count) {
    for (; count > 0; count--)
        buf_add_char(out, '0');
}

const char *number_write(struct buf *out, const struct number *number) {
    int whole = MIN(number_whole_digits(number), number->count);
    buf_truncate(out, 0);
    if (number->negative)
        buf_add_char(out, '-');
    buf_add(out, number->digits, (size_t)whole);
    add_zeros(out, whole == 0 ? 1 : number->exponent);
    if (number->exponent < 0) {
        buf_add_char(out, '.');
        add_zeros(out, -number->exponent - number->count);
        buf_add(out, number->digits + whole, (size_t)(number->count - whole));
    }
    return buf_text(out);
}
