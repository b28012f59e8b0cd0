/* The page is codegen_templates/report_*, with the data in it. Its script draws all the rest. */
#include "driver/reports/report.h"

#include "backend/template.h"
#include "driver/reports/schedule_json.h"
#include "driver/reports/summary_json.h"

#include <string.h>
#include <strings.h>

extern const char template_report_page[], template_report_style[], template_report_common[],
    template_report_run[], template_report_overview[], template_report_rails[],
    template_report_graph[], template_report_details[], template_report_peak[],
    template_report_arena[], template_report_kernels[], template_report_quantization[],
    template_report_main[];

static const char *page_text(struct arena *arena, const char *data)
{
    const char *const scripts[] = {
        template_report_common,       template_report_run,   template_report_overview,
        template_report_rails,        template_report_graph, template_report_details,
        template_report_peak,         template_report_arena, template_report_kernels,
        template_report_quantization, template_report_main,
    };
    struct text script = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_printf(&script, "\n%s", scripts[i]);
    const struct template_value values[] = {
        {"style", template_report_style}, {"data", data}, {"script", text_string(&script)}};
    struct text page = {.arena = arena};
    template_fill(&page, template_report_page, values, COUNT_OF(values));
    return text_string(&page);
}

struct output_file report_file(struct arena *arena, const struct compilation *compiled,
                               const char *path)
{
    const char *suffix = strrchr(path, '.');
    bool is_data = suffix && strcasecmp(suffix, ".json") == 0;
    struct json json = json_start(arena, is_data);
    json_object(&json, NULL);
    add_summary_members(&json, compiled);
    json_array(&json, "schedules");
    for (int i = 0; i < compiled->module->entries.count; i++) {
        json_object(&json, NULL);
        json_integer(&json, "signature", i);
        add_schedule_members(&json, compiled->module->entries.at[i],
                             compiled->program.schedules.at[i],
                             compiled->program.memory.state_bytes, compiled->target);
        json_end(&json);
    }
    const char *text = is_data ? json_finish(&json) : page_text(arena, json_finish(&json));
    return (struct output_file){path, {text, strlen(text)}};
}
