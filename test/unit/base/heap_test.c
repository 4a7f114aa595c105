#include "base/heap.h"
#include "base/mem.h"
#include "base/random.h"
#include "test/unit/support/test.h"

TEST(the_first_of_a_heap_is_the_least_after_any_change) {
    struct random random = {4};
    SCOPED(heap) heap = {0};
    struct heap_node nodes[50] = {0};
    bool is_in[50] = {0};
    for (int round = 0; round < 20000; round++) {
        int64_t chosen = random_between(&random, 0, COUNT_OF(nodes) - 1);
        if ((is_in[chosen] = random_between(&random, 0, 2) > 0))
            heap_set(&heap, &nodes[chosen], random_between(&random, 0, 200));
        else
            heap_remove(&heap, &nodes[chosen]);
        int64_t least = INT64_MAX;
        for (size_t i = 0; i < COUNT_OF(nodes); i++)
            least = is_in[i] ? MIN(least, nodes[i].key) : least;
        assert_int_equal(heap_first(&heap) ? heap_first(&heap)->key : INT64_MAX, least);
    }
}
