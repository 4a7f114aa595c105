#include "sql/gate.h"

#include "test/unit/sql/fixture.h"

struct visitor {
    struct gate *gate;
    int *visits; /* Guarded by the gate alone. */
    int turn;
};

static bool visit(void *arg, tide_error *err) {
    struct visitor *visitor = arg;
    if (!gate_enter(visitor->gate, NULL, sync_deadline(PATIENCE_MS)))
        return tide_fail(err, TIDE_BUSY, "never let in");
    visitor->turn = (*visitor->visits)++;
    gate_leave(visitor->gate);
    return true;
}

TEST(a_gate_admits_in_order_and_the_leaver_goes_to_the_back) {
    enum { WAITERS = 4 };
    struct gate gate;
    gate_init(&gate, 1);
    assert_true(gate_enter(&gate, NULL, 0));
    int visits = 0;
    struct visitor visitors[WAITERS];
    struct task tasks[WAITERS];
    for (int i = 0; i < WAITERS; i++) {
        visitors[i] = (struct visitor){&gate, &visits, -1};
        task_start(&tasks[i], visit, &visitors[i]);
        task_wait_until_asleep(&tasks[i]);
    }
    gate_leave(&gate);
    assert_true(gate_enter(&gate, NULL, sync_deadline(PATIENCE_MS)));
    assert_int_equal(visits, WAITERS);
    for (int i = 0; i < WAITERS; i++) {
        assert_succeeds(task_finish(&tasks[i], &err));
        assert_int_equal(visitors[i].turn, i);
    }
    gate_destroy(&gate);
}

TEST(a_wait_at_a_gate_runs_out_and_costs_no_place) {
    struct gate gate;
    gate_init(&gate, 2);
    assert_true(gate_enter(&gate, NULL, 0));
    assert_true(gate_enter(&gate, NULL, 0));
    assert_false(gate_enter(&gate, NULL, sync_deadline(5)));
    gate_leave(&gate);
    assert_true(gate_enter(&gate, NULL, 0));
    assert_false(gate_enter(&gate, NULL, 0));
    gate_destroy(&gate);
}
