#include "base/cancel.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/pool.h"
#include "test/unit/support/test.h"

/* Tasks that wait until `release` is raised, and raise `all_in` once `expected` have begun. */
struct meeting {
    struct cancel all_in, release;
    atomic_int begun;
    int expected;
};

struct guest {
    struct task task;
    struct meeting *meeting;
};

static bool is_raised_soon(struct cancel *signal) {
    tide_error err;
    return !cancel_sleep(signal, MINUTE_MS, &err);
}

static void attend(struct task *task) {
    struct meeting *meeting = CONTAINER_OF(task, struct guest, task)->meeting;
    if (++meeting->begun == meeting->expected)
        cancel_raise(&meeting->all_in);
    is_raised_soon(&meeting->release);
}

TEST(the_pool_grows_to_its_bound_and_a_waiting_task_can_be_withdrawn) {
    struct meeting meeting = {.expected = 8};
    cancel_init(&meeting.all_in);
    cancel_init(&meeting.release);
    struct pool *pool = NULL;
    assert_succeeds(pool = pool_new(8, &err));
    struct guest guests[10];
    for (size_t i = 0; i < COUNT_OF(guests); i++) {
        guests[i] = (struct guest){.task.run = attend, .meeting = &meeting};
        pool_submit(pool, &guests[i].task);
    }
    assert_true(is_raised_soon(&meeting.all_in));
    assert_int_equal(pool_room(pool), 0);
    assert_false(pool_withdraw(pool, &guests[0].task));
    assert_true(pool_withdraw(pool, &guests[9].task));
    cancel_raise(&meeting.release);
    pool_free(pool);
    assert_int_equal(meeting.begun, 9);
    cancel_destroy(&meeting.all_in);
    cancel_destroy(&meeting.release);
}

struct grid {
    struct pool *pool;
    atomic_int visits[30];
};

static void visit(size_t index, void *arg) {
    ((struct grid *)arg)->visits[index]++;
}

static void visit_all(UNUSED size_t index, void *arg) {
    struct grid *grid = arg;
    pool_for_each(grid->pool, COUNT_OF(grid->visits), 10, visit, grid);
}

TEST(nested_fan_outs_visit_every_index_once_however_small_the_pool) {
    for (size_t threads = 1; threads <= 64; threads *= 4) {
        struct grid grid = {0};
        assert_succeeds(grid.pool = pool_new(threads, &err));
        pool_for_each(grid.pool, 50, 10, visit_all, &grid);
        for (size_t i = 0; i < COUNT_OF(grid.visits); i++)
            assert_int_equal(grid.visits[i], 50);
        pool_free(grid.pool);
    }
}
