#include "backend/template.h"

#include <assert.h>
#include <string.h>

static const char *value_of(const char *hole, const struct template_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(values[i].hole, hole) == 0)
            return values[i].text;
    assert(!"a template has a hole with no value");
    return "";
}

void template_fill(struct text *out, const char *source, const struct template_value *values,
                   size_t count)
{
    for (const char *open = strstr(source, "{{"); open; open = strstr(source, "{{")) {
        const char *hole = arena_copy(out->arena, open + 2, strcspn(open + 2, "}"));
        text_append(out, source, (size_t)(open - source));
        const char *value = value_of(hole, values, count);
        text_append(out, value, strlen(value));
        source = open + strlen(hole) + strlen("{{}}");
    }
    text_printf(out, "%s", source);
}
