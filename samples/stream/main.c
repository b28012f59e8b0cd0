/* Feeds a tone to a recurrent model, a frame at a time. One frame cannot show whether the pitch
 * rises; the model's memory, which stays in the arena between runs, can. */
#include "listener.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAME = LISTENER_INPUT0_COUNT, FRAMES = 24 };

static const double turn = 6.283185307179586;

/* Pitches are in cycles a sample. */
static int hear_sweep(double first_pitch, double last_pitch)
{
    static listener_arena arena;
    int status = listener_init(&arena); /* forgets the tone before */
    double phase = 0, pitch = first_pitch;
    float rising = 0;
    printf("From %.2f to %.2f, P(rising):", first_pitch, last_pitch);
    for (int count = 0; count < FRAMES && status == LISTENER_OK; count++) {
        float frame[FRAME];
        for (int i = 0; i < FRAME; i++) {
            pitch += (last_pitch - first_pitch) / (FRAMES * FRAME);
            phase += pitch;
            frame[i] = (float)sin(turn * phase);
        }
        status = listener_run(&arena, frame, &rising);
        if (count % 3 == 0)
            printf(" %.2f", rising);
    }
    printf(", so it %s.\n", rising > 0.5 ? "rises" : "falls");
    return status;
}

int main(void)
{
    /* Both end on the same pitch, so only their past tells them apart. */
    if (hear_sweep(0.20, 0.25) != LISTENER_OK || hear_sweep(0.30, 0.25) != LISTENER_OK)
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
