#include "lower/program/cpu_choice.h"

#include "support/map.h"

/* The word for a choice has the variant's number, a hash of what it needs, and this mark. So
 * neither zeros nor any one repeated byte pass for a choice. Nor does that of another model which
 * has used the arena, unless it means the same instructions. */
enum { CHOICE_MARK = 0x75000000, NEEDS_HASH_MASK = 0x00ffff00 };

static const struct loop_type word_type = {DTYPE_U32, 1};

/* A local for each word that any variant needs, and NULL for the others. */
struct answers {
    struct loop_value *words[QUERY_COUNT][QUERY_WORDS];
};

static uint32_t choice_word(const struct cpu_plan *plan, int number)
{
    const struct cpu_needs *needs = &plan->variants.at[number].needs;
    return CHOICE_MARK | ((uint32_t)hash_bytes(needs, sizeof *needs) & NEEDS_HASH_MASK) |
           (uint32_t)number;
}

static struct loop_value *has_bits(struct loop_builder *b, struct loop_value *local, uint32_t bits)
{
    return loop_with_int(b, LOOP_EQ, loop_with_int(b, LOOP_AND, loop_get(b, local), bits), bits);
}

static bool is_needed(const struct cpu_plan *plan, int query, int word)
{
    for (int i = 0; i < plan->variants.count; i++)
        if (plan->variants.at[i].needs.bits[query][word])
            return true;
    return false;
}

/* Where the system uses XSAVE, its leaf exists and so do all below, which spares asking for the
 * highest. Without it, no feature of those leaves could be used. Returns whether it asked. */
static bool ask(struct loop_builder *b, const struct cpu_plan *plan, int query,
                struct answers *answers)
{
    struct loop_value **words = answers->words[query];
    bool is_wanted = false;
    for (int word = 0; word < QUERY_WORDS; word++)
        if (is_needed(plan, query, word)) {
            words[word] = loop_local(b, loop_int(b, word_type, 0));
            is_wanted = true;
        }
    if (!is_wanted)
        return false;
    bool is_guarded = query >= QUERY_XCR0 && query <= QUERY_CPUID_7_1;
    if (is_guarded)
        loop_if(b, has_bits(b, answers->words[QUERY_CPUID_1][WORD_ECX], CPUID_1_OSXSAVE));
    struct loop_value *answer = loop_ask_cpu(b, query);
    for (int word = 0; word < QUERY_WORDS; word++)
        if (words[word])
            loop_set(b, words[word], loop_extract(b, answer, word));
    if (is_guarded)
        loop_end(b);
    return true;
}

static struct loop_value *suits(struct loop_builder *b, const struct answers *answers,
                                const struct cpu_needs *needs)
{
    struct loop_value *all = loop_int(b, (struct loop_type){DTYPE_BOOL, 1}, 1);
    for (int query = 0; query < QUERY_COUNT; query++)
        for (int word = 0; word < QUERY_WORDS; word++)
            if (needs->bits[query][word])
                all =
                    loop_binary(b, LOOP_AND, all,
                                has_bits(b, answers->words[query][word], needs->bits[query][word]));
    return all;
}

void cpu_choice_add_check(struct cpu_choice *choice)
{
    const struct cpu_plan *plan = choice->plan;
    if (!plan->baseline)
        return;
    struct loop_builder b = entry_begin(choice->code, plan->baseline, 1);
    struct answers answers = {0};
    bool has_asked = false;
    for (int query = 0; query < QUERY_COUNT; query++)
        has_asked |= ask(&b, plan, query, &answers);
    if (!has_asked && !plan->chooses)
        return;
    for (int i = plan->variants.count - 1; i >= 0; i--) {
        loop_if(&b, suits(&b, &answers, &plan->variants.at[i].needs));
        if (plan->chooses)
            loop_store(&b, loop_int(&b, word_type, choice_word(plan, i)),
                       b.function->arguments.at[0], choice->offset);
        loop_return(&b, entry_status(&b, 0));
        loop_end(&b);
    }
    loop_return(&b, entry_status(&b, HLO_FAILURE_UNSUPPORTED_CPU));
    choice->check = entry_end(choice->code, &b, "check_cpu");
}

static struct loop_value *has_chosen(struct loop_builder *b, const struct cpu_choice *choice,
                                     struct loop_value *arena, int number)
{
    return loop_with_int(b, LOOP_EQ, loop_load(b, word_type, arena, choice->offset),
                         choice_word(choice->plan, number));
}

struct loop_function *cpu_choice_add_switch(const struct cpu_choice *choice, enum entry_form form,
                                            struct loop_function *const *variants)
{
    int last = choice->plan->variants.count - 1;
    if (!choice->plan->chooses)
        return variants[0];
    struct loop_builder b =
        entry_begin(choice->code, choice->plan->baseline, variants[0]->arguments.count);
    struct loop_value **arguments = b.function->arguments.at, *arena = arguments[form];

    /* There is no choice after an `init` that failed, or where the program has used the arena for
     * something else. */
    struct loop_value *has_choice = has_chosen(&b, choice, arena, 0);
    for (int i = 1; i <= last; i++)
        has_choice = loop_binary(&b, LOOP_OR, has_choice, has_chosen(&b, choice, arena, i));
    loop_if(&b, loop_with_int(&b, LOOP_EQ, has_choice, 0));
    entry_call(&b, choice->check, &arena);
    loop_end(&b);

    for (int i = last; i > 0; i--) {
        loop_if(&b, has_chosen(&b, choice, arena, i));
        loop_return(&b, loop_call(&b, variants[i], arguments));
        loop_end(&b);
    }
    loop_return(&b, loop_call(&b, variants[0], arguments));
    return entry_end(choice->code, &b, "choose");
}
