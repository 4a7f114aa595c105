#include "sandbox/taobao/signature.h"

#include "base/json.h"
#include "base/mem.h"
#include "test/unit/support/test.h"

TEST(every_recorded_signature_is_reproduced) {
    FILE *file = test_open_shared("reference/taobao-sign.jsonl");
    FREED char *line = NULL;
    size_t rows = 0;
    for (size_t size = 0; getline(&line, &size, file) > 0; rows++) {
        json_auto_t *row = json_loads(line, 0, NULL);
        struct digest signature;
        assert_succeeds(signature_compute(json_object_get(row, "params"),
                                          json_get_text(row, "secret"), &signature, &err));
        assert_string_equal(signature.hex, json_get_text(row, "sign"));
    }
    fclose(file);
    assert_true(rows > 0);
}
