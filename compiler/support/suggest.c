#include "support/suggest.h"

#include "support/integer.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SUGGESTIONS = 3, MOST_EDITS = 12, LONGEST_COMPARED = 255 };

/* Insertions, deletions, replacements and swaps of neighbours; case is ignored. Gives up with a
 * larger number where there are more than `most`, since a graph has many long names. */
static int edit_distance(const char *a, const char *b, int most)
{
    while (*a && *a == *b)
        a++, b++;
    int rows[3][LONGEST_COMPARED + 1] = {{0}};
    int a_length = (int)strnlen(a, LONGEST_COMPARED), b_length = (int)strnlen(b, LONGEST_COMPARED);
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *second_above = rows[(i + 1) % 3];
        int least = row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int64_t best = min64(above[j - 1] + differ, min64(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min64(best, second_above[j - 2] + 1);
            row[j] = (int)best;
            least = (int)min64(least, best);
        }
        if (least > most)
            return least;
    }
    return rows[a_length % 3][b_length];
}

const char *suggest_names(struct arena *arena, const char *wrong, const char *const *names,
                          int count)
{
    int farthest = (int)min64((int64_t)strlen(wrong) / 3 + 1, MOST_EDITS);
    int *distances = ARENA_ARRAY(arena, int, count);
    int nearest = farthest;
    for (int i = 0; i < count; i++) {
        distances[i] = edit_distance(wrong, names[i], (int)min64(nearest + 1, farthest));
        /* People often give a name without its scope or its suffix. */
        if (strlen(wrong) > 2 && strstr(names[i], wrong))
            distances[i] = (int)min64(distances[i], farthest);
        nearest = (int)min64(nearest, distances[i]);
    }

    const char *chosen[MOST_SUGGESTIONS];
    int chosen_count = 0;
    for (int distance = nearest; distance <= min64(nearest + 1, farthest); distance++)
        for (int i = 0; i < count && chosen_count < MOST_SUGGESTIONS; i++)
            if (distances[i] == distance)
                chosen[chosen_count++] = names[i];

    struct text text = {.arena = arena};
    for (int i = 0; i < chosen_count; i++) {
        bool last = i == chosen_count - 1;
        const char *joint = last ? " or " : ", ";
        text_printf(&text, "%s'%s'%s", i ? joint : "; did you mean ", chosen[i], last ? "?" : "");
    }
    return text_string(&text);
}
