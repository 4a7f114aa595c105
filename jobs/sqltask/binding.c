#include "jobs/sqltask/binding.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/sqltask/shape.h"

#define DIGITS "0123456789"

enum { MOST_DIGITS = 65, MOST_DECIMALS = 30 }; /* MySQL's DECIMAL. */

/* A number as it was written: sign, digits, a point, digits, an exponent. */
struct written {
    bool negative;
    const char *whole, *fraction;
    int64_t whole_length, fraction_length, exponent;
};

static bool read_number(const char *text, struct written *number) {
    *number = (struct written){.negative = *text == '-'};
    number->whole = text + (*text == '-' || *text == '+');
    number->whole_length = (int64_t)strspn(number->whole, DIGITS);
    number->fraction = number->whole + number->whole_length;
    if (*number->fraction == '.')
        number->fraction_length = (int64_t)strspn(++number->fraction, DIGITS);
    const char *rest = number->fraction + number->fraction_length;
    if (number->whole_length + number->fraction_length == 0)
        return false;
    return !*rest || ((*rest == 'e' || *rest == 'E') && text_to_int(rest + 1, &number->exponent));
}

static char digit_at(const struct written *number, int64_t index) {
    if (index < 0 || index >= number->whole_length + number->fraction_length)
        return '0';
    if (index < number->whole_length)
        return number->whole[index];
    return number->fraction[index - number->whole_length];
}

/* Without an exponent, which would make it a double. NULL if DECIMAL cannot hold it. */
static char *spell_out(const struct written *number) {
    if (number->exponent > MOST_DIGITS || number->exponent < -MOST_DIGITS)
        return NULL;
    int64_t point = number->whole_length + number->exponent;
    int64_t decimals = MAX(number->fraction_length - number->exponent, 0);
    int64_t first = 0;
    while (first < point && digit_at(number, first) == '0')
        first++;
    if (decimals > MOST_DECIMALS || MAX(point - first, 0) + decimals > MOST_DIGITS)
        return NULL;
    struct buf text = {0};
    buf_add_text(&text, number->negative ? "-" : "");
    for (int64_t i = MIN(first, point - 1); i < point + decimals; i++) {
        buf_add_text(&text, i == point ? "." : "");
        buf_add_char(&text, digit_at(number, i));
    }
    return buf_take(&text);
}

/* Whether a double tells it from every other number of its length. */
static bool fits_double(const char *digits) {
    digits += strspn(digits, "-0.");
    size_t length = strlen(digits);
    while (length > 0 && strchr("0.", digits[length - 1]) && memchr(digits, '.', length))
        length--;
    return length - (memchr(digits, '.', length) != NULL) <= JSON_DIGITS;
}

/* One value, and where it goes. */
struct slot {
    enum binding_target target;
    enum shape_place place;
    struct db_value *value;
    char **digits;
};

/* SQLite has no decimals. A column takes the digits as text, and converts them by its affinity. */
static bool bind_for_sqlite(struct slot slot, const char *digits, tide_error *err) {
    int64_t whole = 0;
    if (text_to_int(digits, &whole))
        *slot.value = db_int(whole);
    else if (slot.place != PLACE_OTHER && slot.place != PLACE_ARITHMETIC)
        *slot.value = db_text(digits);
    else if (fits_double(digits))
        *slot.value = db_decimal(digits);
    else
        return tide_fail(err, TIDE_INVALID, "SQLite would round it: it calculates with %d digits",
                         JSON_DIGITS);
    return true;
}

static bool read_unsigned(const char *digits, uint64_t *magnitude) {
    errno = 0;
    *magnitude = strtoull(digits, NULL, 10);
    return text_is_digits(digits) && errno == 0;
}

/* A server compares a number with a column of text as doubles, so a long id would match its
 * neighbours. Given text, it follows the type of the column. MariaDB's lists are the exception:
 * there text meets a DECIMAL as doubles, and only an integer is exact with every column. */
static bool bind_for_server(struct slot slot, const char *digits, tide_error *err) {
    bool is_listed = slot.place == PLACE_LISTED;
    int64_t whole = 0;
    uint64_t magnitude = 0;
    if (!fits_double(digits) &&
        (slot.place == PLACE_COMPARED || (is_listed && slot.target == BIND_FOR_MYSQL)))
        *slot.value = db_text(digits);
    else if (text_to_int(digits, &whole))
        *slot.value = db_int(whole);
    else if (is_listed && read_unsigned(digits, &magnitude))
        *slot.value = db_unsigned(magnitude);
    else if (is_listed && !strchr(digits, '.'))
        return tide_fail(err, TIDE_INVALID,
                         "MariaDB may round so long an integer in IN or BETWEEN; use =, <= or >=");
    else
        *slot.value = db_decimal(digits);
    return true;
}

static bool bind_digits(struct slot slot, tide_error *err) {
    return slot.target == BIND_FOR_SQLITE ? bind_for_sqlite(slot, *slot.digits, err)
                                          : bind_for_server(slot, *slot.digits, err);
}

static bool bind_number(struct slot slot, const struct written *number, tide_error *err) {
    if (!(*slot.digits = spell_out(number)))
        return tide_fail(err, TIDE_INVALID, "a number has at most %d digits, %d after the point",
                         MOST_DIGITS, MOST_DECIMALS);
    return bind_digits(slot, err);
}

static bool bind_json(struct slot slot, const json_t *json, tide_error *err) {
    struct written number;
    const char *decimal = json_object_size(json) == 1 ? json_get_text(json, "decimal") : NULL;
    if (decimal && read_number(decimal, &number))
        return bind_number(slot, &number, err);
    if (json_is_integer(json)) {
        *slot.digits = mem_format("%" PRId64, (int64_t)json_integer_value(json));
        return bind_digits(slot, err);
    }
    /* Many encoders put a decimal in quotes, and arithmetic on text is done in doubles. */
    const char *text = json_string_value(json);
    if (text && slot.place == PLACE_ARITHMETIC && read_number(text, &number))
        return bind_number(slot, &number, err);
    if (json_is_boolean(json))
        *slot.value = db_int(json_is_true(json));
    else if (text || json_is_null(json))
        *slot.value = db_text(text);
    else
        return tide_fail(err, TIDE_INVALID,
                         "must be a text, a number, true, false or null; give JSON as a text");
    return true;
}

bool binding_fill(struct binding *binding, const struct sql_tokens *tokens, json_t *params,
                  enum binding_target target, tide_error *err) {
    if (params && !json_is_null(params) && !json_is_array(params))
        return tide_fail(err, TIDE_INVALID,
                         "the parameters must be a JSON array, as in [1, \"a\"]");
    size_t count = 0;
    FREED enum shape_place *places = shape_places(tokens, &count);
    if (count != json_array_size(params))
        return tide_fail(err, TIDE_INVALID,
                         "the statement has %zu placeholder%s, for %zu parameter%s", count,
                         count == 1 ? "" : "s", json_array_size(params),
                         json_array_size(params) == 1 ? "" : "s");
    *binding = (struct binding){.values = mem_array(count, sizeof *binding->values),
                                .digits = mem_array(count, sizeof *binding->digits),
                                .count = count};
    for (size_t i = 0; i < count; i++) {
        struct slot slot = {target, places[i], &binding->values[i], &binding->digits[i]};
        if (!bind_json(slot, json_array_get(params, i), err))
            return tide_wrap(err, "parameter %zu", i + 1);
    }
    return true;
}

void binding_drop(struct binding *binding) {
    for (size_t i = 0; i < binding->count; i++)
        free(binding->digits[i]);
    free(binding->digits);
    free(binding->values);
    *binding = (struct binding){0};
}
