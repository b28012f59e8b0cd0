/* An always-on word spotter. It hands the model each 40 ms of sound as a microphone would deliver
 * it, and the model answers for the last second. */
#include "spotter.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES_PER_MILLISECOND = 8,
    WAV_HEADER_SAMPLES = 22,
    STEPS_IN_A_ROW = 3, /* for which a word must be likely, so that a passing guess is ignored */
};

static const float likely = 0.8F;
static const char *const words[SPOTTER_OUTPUT0_COUNT] = {NULL, "yes", "no", "stop", "go"};

/* The emulated board has no microphone, so a recording lies in flash. */
extern const int16_t clip[], clip_end[];
__asm__(".pushsection .rodata.clip, \"a\"\n"
        ".balign 2\n"
        "clip: .incbin \"clip.wav\"\n"
        "clip_end:\n"
        ".popsection");

static spotter_arena arena;

static int likely_word(const float *scores)
{
    for (int word = 1; word < SPOTTER_OUTPUT0_COUNT; word++)
        if (scores[word] >= likely)
            return word;
    return 0;
}

int main(void)
{
    printf("The spotter takes %d of %d samples at a time, in %d bytes of arena.\n",
           SPOTTER_STREAM_STEP, SPOTTER_STREAM_WINDOW, SPOTTER_ARENA_BYTES);
    if (spotter_init(&arena) != SPOTTER_OK)
        return EXIT_FAILURE;

    const int16_t *samples = clip + WAV_HEADER_SAMPLES;
    int last = 0, steps = 0;
    for (int end = SPOTTER_STREAM_STEP; end <= clip_end - samples; end += SPOTTER_STREAM_STEP) {
        float scores[SPOTTER_OUTPUT0_COUNT];
        if (spotter_run(&arena, samples + end - SPOTTER_STREAM_STEP, scores) != SPOTTER_OK)
            return EXIT_FAILURE;
        int word = likely_word(scores);
        steps = word == last ? steps + 1 : 1;
        last = word;
        if (word != 0 && steps == STEPS_IN_A_ROW)
            printf("At %d ms it hears \"%s\".\n", end / SAMPLES_PER_MILLISECOND, words[word]);
    }
    return EXIT_SUCCESS;
}
