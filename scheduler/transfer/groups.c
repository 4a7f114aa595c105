#include "scheduler/transfer/groups.h"

#include <inttypes.h>
#include <string.h>

#include "base/http_client.h"
#include "base/json.h"
#include "base/text.h"
#include "scheduler/transfer/draft.h"

enum { ID_ROOM = 21 }; /* For a hyphen and a number. */

static bool is_hand_entered(const struct source_group *group) {
    return group->address_type != 0;
}

static bool can_be_name(const char *name, size_t limit) {
    FREED char *trimmed = text_trimmed(name);
    for (const char *byte = name; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == 0x7F)
            return false;
    return *name && strlen(name) <= limit && text_equal(trimmed, name);
}

static bool shares_name(const struct source *source, const struct source_group *group) {
    const struct source_group *all = source->groups.items;
    for (size_t i = 0; i < source->groups.count; i++)
        if (&all[i] != group && text_equal(all[i].app_name, group->app_name))
            return true;
    return false;
}

/* Before master two groups may have one appname. That is the same group if executors register, but
 * hand-entered addresses must stay apart. */
char *groups_name(const struct source *source, int64_t id) {
    const struct source_group *group = source_find_group(source, id);
    const char *name = group ? group->app_name : "";
    if (group && can_be_name(name, XXL_APPNAME_LIMIT) &&
        !(is_hand_entered(group) && shares_name(source, group)))
        return mem_strdup(name);
    return mem_format("%s-%" PRId64,
                      can_be_name(name, XXL_APPNAME_LIMIT - ID_ROOM) ? name : "group", id);
}

static json_t *read_addresses(const char *list, json_t *notes) {
    json_t *addresses = json_array();
    FREED char *copy = mem_strdup(list);
    int place = 1;
    for (char *rest = copy, *item; (item = strsep(&rest, ",")); place++) {
        FREED char *address = text_trimmed(item);
        tide_error why;
        if (strlen(address) <= XXL_ADDRESS_LIMIT && http_check_url(address, &why))
            json_push(addresses, json_text(address));
        else if (*address) /* It is not shown, since it may hold a password. */
            note_add(notes, "group", "Address %d of its list is no http URL, and is left out.",
                     place);
    }
    return addresses;
}

json_t *groups_addresses(const struct source_group *group, const char *name,
                         const struct xxl_config *config, json_t *notes) {
    if (!text_equal(name, group->app_name))
        note_add(notes, "group", "It was \"%.100s\", a name that is another group's too, or unfit.",
                 group->app_name);
    if (*group->access_token && !text_equal(group->access_token, xxl_token_of(config, name)))
        note_add(
            notes, "group",
            "It has a token of its own, which is not copied: set `xxl.groups.%s.access_token`.",
            name);
    if (!is_hand_entered(group))
        return json_array();
    json_t *addresses = read_addresses(group->address_list, notes);
    const struct xxl_group *in_file = xxl_find_group(config, name);
    if (in_file && in_file->addresses.count > 0)
        note_add(notes, "group", "The file's addresses for it are used in place of xxl-job's.");
    else if (json_array_size(addresses) == 0)
        note_add(notes, "group", "Its list has no address, so executors that register are used.");
    return addresses;
}
