#include "sandbox/meter.h"

#include "test/unit/support/test.h"

TEST(an_event_counts_for_exactly_one_second) {
    struct meter meter = {0};
    assert_int_equal(meter_add(&meter, 5400), 1);
    assert_int_equal(meter_add(&meter, 5400), 2);
    assert_int_equal(meter_add(&meter, 6100), 3);
    assert_int_equal(meter_read(&meter, 6399), 3);
    assert_int_equal(meter_read(&meter, 6400), 1);
    assert_int_equal(meter_add(&meter, 9000100), 1);
}
