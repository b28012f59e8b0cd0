/* The arithmetic of a Fourier transform: Cooley and Tukey's decimation in time, with mixed radices.
 * Each lane has a transform of its own, so the code is the same at any width, and shuffles nothing.
 */
#include "lower/kernels/fft_work.h"

#include "support/roots.h"

#include <complex.h>

enum {
    WIDEST_EVEN_RADIX = 8, /* its points fill 16 registers */
    WIDEST_UNROLLED = 13,  /* the code of an odd radix grows as its square */
    SMALL_EVEN_RADIX = 4,
    SMALL_UNROLLED = 5,
    PARTIAL_SUM_LENGTH = 12, /* in a looped butterfly, so that its rounding error stays small */
};

struct point {
    struct loop_value *real, *imaginary;
};

static struct point combine(struct loop_builder *b, enum loop_op op, struct point x, struct point y)
{
    struct loop_value *real = loop_binary(b, op, x.real, y.real);
    return (struct point){real, loop_binary(b, op, x.imaginary, y.imaginary)};
}

/* x - i y and x + i y */
static void combine_turned(struct loop_builder *b, struct point x, struct point y,
                           struct point *minus, struct point *plus)
{
    minus->real = loop_binary(b, LOOP_ADD, x.real, y.imaginary);
    minus->imaginary = loop_binary(b, LOOP_SUB, x.imaginary, y.real);
    plus->real = loop_binary(b, LOOP_SUB, x.real, y.imaginary);
    plus->imaginary = loop_binary(b, LOOP_ADD, x.imaginary, y.real);
}

static struct point multiply(struct loop_builder *b, struct point x, struct point y)
{
    struct loop_value *lost = loop_binary(b, LOOP_MUL, x.imaginary, y.imaginary);
    struct loop_value *real = loop_multiply_add(b, x.real, y.real, loop_unary(b, LOOP_NEG, lost));
    struct loop_value *crossed = loop_binary(b, LOOP_MUL, x.imaginary, y.real);
    return (struct point){real, loop_multiply_add(b, x.real, y.imaginary, crossed)};
}

/* x * factor + sum, for a real factor. A sum of NULLs is zero. */
static struct point add_scaled(struct loop_builder *b, struct point x, struct loop_value *factor,
                               struct point sum)
{
    if (!sum.real)
        return combine(b, LOOP_MUL, x, (struct point){factor, factor});
    struct loop_value *real = loop_multiply_add(b, x.real, factor, sum.real);
    return (struct point){real, loop_multiply_add(b, x.imaginary, factor, sum.imaginary)};
}

static struct loop_value *number_like(struct loop_builder *b, struct point x, double number)
{
    return loop_float(b, (struct loop_type){x.real->type.element, 1}, number);
}

/* x * exp(-i pi / 4) */
static struct point eighth_turn(struct loop_builder *b, struct point x)
{
    struct loop_value *sum = loop_binary(b, LOOP_ADD, x.real, x.imaginary);
    struct point turned = {sum, loop_binary(b, LOOP_SUB, x.imaginary, x.real)};
    return add_scaled(b, turned, number_like(b, x, sqrt(0.5)), (struct point){0});
}

/* For a radix of 1, 2, 4 or 8, whose points are every `step`th of x. */
static void even_butterfly(struct loop_builder *b, const struct point *x, int64_t step, int radix,
                           struct point *y)
{
    if (radix == 1) {
        y[0] = x[0];
        return;
    }
    int half = radix / 2;
    even_butterfly(b, x, 2 * step, half, y);
    even_butterfly(b, x + step, 2 * step, half, y + half);
    for (int k = 0; k < half; k++) {
        int eighths = 8 * k / radix;
        struct point even = y[k], odd = eighths % 2 ? eighth_turn(b, y[half + k]) : y[half + k];
        if (eighths >= 2) {
            combine_turned(b, even, odd, &y[k], &y[half + k]);
        } else {
            y[k] = combine(b, LOOP_ADD, even, odd);
            y[half + k] = combine(b, LOOP_SUB, even, odd);
        }
    }
}

/* The points j and radix - j meet the same cosines and opposite sines, so each pair of results
 * takes real multiples of their sum and their difference. */
static void odd_butterfly(struct loop_builder *b, const struct point *x, int radix, struct point *y)
{
    struct point sums[WIDEST_UNROLLED] = {0}, differences[WIDEST_UNROLLED] = {0};
    y[0] = x[0];
    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = combine(b, LOOP_ADD, x[j], x[radix - j]);
        differences[j] = combine(b, LOOP_SUB, x[j], x[radix - j]);
        y[0] = combine(b, LOOP_ADD, y[0], sums[j]);
    }
    for (int k = 1; k <= radix / 2; k++) {
        struct point cosines = x[0], sines = {0};
        for (int j = 1; j <= radix / 2; j++) {
            double complex root = root_of_unity((int64_t)j * k, radix);
            cosines = add_scaled(b, sums[j], number_like(b, x[0], creal(root)), cosines);
            sines = add_scaled(b, differences[j], number_like(b, x[0], cimag(root)), sines);
        }
        combine_turned(b, cosines, sines, &y[k], &y[radix - k]);
    }
}

const struct index *fft_offset(const struct fft_work *work, const struct index *point,
                               const struct index *part)
{
    struct indexer *ix = work->e->ix;
    if (work->gap_period > 0)
        point = index_add(ix, point, index_divide(ix, point, work->gap_period).quotient);
    return index_scale_add(ix, point, work->point_step,
                           index_scale_add(ix, part, work->part_step, work->origin));
}

static struct point get(const struct fft_work *work, const struct index *point)
{
    struct emitter *e = work->e;
    struct loop_value *parts[2];
    for (int part = 0; part < 2; part++)
        parts[part] = access_load(e->ix, work->memory, e->root->type,
                                  fft_offset(work, point, index_constant(e->ix, part)));
    return (struct point){parts[0], parts[1]};
}

static void put(const struct fft_work *work, const struct index *point, struct point x)
{
    struct indexer *ix = work->e->ix;
    access_store(ix, work->memory, fft_offset(work, point, index_constant(ix, 0)), x.real);
    access_store(ix, work->memory, fft_offset(work, point, index_constant(ix, 1)), x.imaginary);
}

/* A table of complex numbers, each a real and an imaginary part. */
static struct literal *table_new(const struct fft_work *work, int64_t count)
{
    return literal_new(work->e->weights->arena, work->e->root->type, DIMS(count, 2));
}

static void table_set(struct literal *table, int64_t row, double complex value)
{
    literal_set_float(table, 2 * row, creal(value));
    literal_set_float(table, 2 * row + 1, cimag(value));
}

/* The table, to be read as points that are the same in all lanes. */
static struct fft_work table_points(const struct fft_work *work, const struct literal *table)
{
    struct emitter *e = work->e;
    return (struct fft_work){.e = e,
                             .memory = emitter_data(e, shared_literal(e->weights, table)),
                             .origin = index_constant(e->ix, 0),
                             .point_step = 2,
                             .part_step = 1};
}

/* One butterfly of a stage. Its points are `span` apart. */
struct butterfly {
    const struct fft_work *work;
    int radix;
    int64_t span;
    const struct index *first_point;
    struct fft_work twiddles; /* for all points but the first; there are none if the span is 1 */
    const struct index *first_twiddle;
};

static const struct index *place_of(const struct butterfly *fly, const struct index *j)
{
    return index_scale_add(fly->work->e->ix, j, fly->span, fly->first_point);
}

/* For j above 0. */
static struct point twiddled(const struct butterfly *fly, const struct index *j)
{
    struct emitter *e = fly->work->e;
    struct point x = get(fly->work, place_of(fly, j));
    if (fly->span == 1)
        return x;
    const struct index *row = index_add(e->ix, fly->first_twiddle, index_affine(e->ix, j, 1, -1));
    return multiply(e->b, x, get(&fly->twiddles, row));
}

static void emit_unrolled(const struct butterfly *fly)
{
    struct emitter *e = fly->work->e;
    struct point x[WIDEST_UNROLLED] = {0}, y[WIDEST_UNROLLED] = {0};
    x[0] = get(fly->work, fly->first_point);
    for (int j = 1; j < fly->radix; j++)
        x[j] = twiddled(fly, index_constant(e->ix, j));
    if (fly->radix % 2 == 0)
        even_butterfly(e->b, x, 1, fly->radix, y);
    else
        odd_butterfly(e->b, x, fly->radix, y);
    for (int k = 0; k < fly->radix; k++)
        put(fly->work, place_of(fly, index_constant(e->ix, k)), y[k]);
}

static struct point point_local(struct loop_builder *b, struct point x)
{
    struct loop_value *real = loop_local(b, x.real);
    return (struct point){real, loop_local(b, x.imaginary)};
}

static struct point point_get(struct loop_builder *b, struct point local)
{
    struct loop_value *real = loop_get(b, local.real);
    return (struct point){real, loop_get(b, local.imaginary)};
}

static void point_set(struct loop_builder *b, struct point local, struct point x)
{
    loop_set(b, local.real, x.real);
    loop_set(b, local.imaginary, x.imaginary);
}

static void point_add(struct loop_builder *b, struct point local, struct point x)
{
    point_set(b, local, combine(b, LOOP_ADD, point_get(b, local), x));
}

/* A loop from 1 to count / 2. Each round stands for a pair, its own place and its mirror image. */
static struct index_loop pairs_begin(struct indexer *ix, int64_t count)
{
    return index_loop_between(ix, index_constant(ix, 1), index_constant(ix, count / 2 + 1));
}

static const struct index *mirrored(struct indexer *ix, const struct index *j, int64_t count)
{
    return index_affine(ix, j, -1, count);
}

/* The results k and radix - k of a looped butterfly. */
static void emit_result_pair(const struct butterfly *fly, const struct fft_work *spare,
                             const struct fft_work *roots, struct point first,
                             const struct index *k)
{
    struct indexer *ix = spare->e->ix;
    struct loop_builder *b = ix->b;
    struct loop_value *zero = loop_float(b, first.real->type, 0);
    const struct point zeros = {zero, zero};
    struct point all_cosines = point_local(b, first), all_sines = point_local(b, zeros);
    struct loop_value *step = index_value(ix, k), *power = loop_local(b, step);

    struct index_range pairs = {index_constant(ix, 1), index_constant(ix, fly->radix / 2 + 1)};
    struct index_blocks blocks = index_blocks_begin(ix, pairs, PARTIAL_SUM_LENGTH);
    struct point cosines = point_local(b, zeros), sines = point_local(b, zeros);
    struct index_loop loop = index_loop_between(ix, blocks.range.begin, blocks.range.end);
    struct loop_value *row = loop_get(b, power);
    struct point root = get(roots, index_variable(ix, row, 0, fly->radix - 1));
    struct point sum = get(spare, loop.counter);
    struct point difference = get(spare, mirrored(ix, loop.counter, fly->radix));
    point_set(b, cosines, add_scaled(b, sum, root.real, point_get(b, cosines)));
    point_set(b, sines, add_scaled(b, difference, root.imaginary, point_get(b, sines)));
    row = loop_binary(b, LOOP_ADD, row, step);
    struct loop_value *wrapped = loop_with_int(b, LOOP_SUB, row, fly->radix);
    loop_set(b, power, loop_select(b, loop_with_int(b, LOOP_LT, wrapped, 0), row, wrapped));
    index_loop_end(ix, loop);
    point_add(b, all_cosines, point_get(b, cosines));
    point_add(b, all_sines, point_get(b, sines));
    index_loop_end(ix, blocks.loop);

    struct point minus, plus, even = point_get(b, all_cosines);
    combine_turned(b, even, point_get(b, all_sines), &minus, &plus);
    put(fly->work, place_of(fly, k), minus);
    put(fly->work, place_of(fly, mirrored(ix, k, fly->radix)), plus);
}

/* As odd_butterfly, with the sums and the differences in the spare memory. */
static void emit_looped(const struct butterfly *fly)
{
    const struct fft_work *work = fly->work;
    struct indexer *ix = work->e->ix;
    struct loop_builder *b = ix->b;
    int lanes = work->origin->lanes;
    struct fft_work spare = {.e = work->e,
                             .memory = work->spare,
                             .origin = index_ramp(ix, lanes),
                             .point_step = 2 * (int64_t)lanes,
                             .part_step = lanes};
    struct literal *table = table_new(work, fly->radix);
    for (int j = 0; j < fly->radix; j++)
        table_set(table, j, root_of_unity(j, fly->radix));
    struct fft_work roots = table_points(work, table);

    struct point first = get(work, fly->first_point), total = point_local(b, first);
    struct index_loop loop = pairs_begin(ix, fly->radix);
    const struct index *mirror = mirrored(ix, loop.counter, fly->radix);
    struct point x = twiddled(fly, loop.counter), y = twiddled(fly, mirror);
    struct point sum = combine(b, LOOP_ADD, x, y);
    put(&spare, loop.counter, sum);
    put(&spare, mirror, combine(b, LOOP_SUB, x, y));
    point_add(b, total, sum);
    index_loop_end(ix, loop);
    put(work, fly->first_point, point_get(b, total));

    loop = pairs_begin(ix, fly->radix);
    emit_result_pair(fly, &spare, &roots, first, loop.counter);
    index_loop_end(ix, loop);
}

static bool is_looped(const struct emitter *e, int radix)
{
    bool wants_small_code = e->request->options->small_code || e->target->is_microcontroller;
    return radix % 2 == 1 && radix > (wants_small_code ? SMALL_UNROLLED : WIDEST_UNROLLED);
}

/* Joins each `radix` neighbouring transforms of `span` points into one. */
static void emit_stage(const struct fft_work *work, int radix, int64_t span)
{
    struct indexer *ix = work->e->ix;
    struct butterfly fly = {.work = work, .radix = radix, .span = span};
    if (span > 1) {
        struct literal *table = table_new(work, span * (radix - 1));
        for (int64_t i = 0; i < span * (radix - 1); i++)
            table_set(table, i,
                      root_of_unity(-(i / (radix - 1)) * (i % (radix - 1) + 1), span * radix));
        fly.twiddles = table_points(work, table);
    }
    struct index_loop blocks = index_loop_begin(ix, work->length / (span * radix));
    struct index_loop terms = index_loop_begin(ix, span);
    fly.first_point = index_scale_add(ix, blocks.counter, span * radix, terms.counter);
    fly.first_twiddle = index_affine(ix, terms.counter, radix - 1, 0);
    (is_looped(work->e, radix) ? emit_looped : emit_unrolled)(&fly);
    index_loop_end(ix, terms);
    index_loop_end(ix, blocks);
}

static void emit_stages(const struct fft_work *work)
{
    int64_t span = 1;
    for (int stage = 0; stage < work->stage_count; span *= work->radices[stage++])
        emit_stage(work, work->radices[stage], span);
}

const struct index *fft_starting_place(const struct fft_work *work, const struct index *point)
{
    struct emitter *e = work->e;
    const struct literal *places = work->starting_places;
    struct loop_value *place = access_load(e->ix, emitter_data(e, places), places->type, point);
    return index_variable(e->ix, loop_convert(e->b, place, e->b->index_type), 0, work->length - 1);
}

/* Goes between the terms of a real signal and those of its packed form, in either direction. With a
 * the term k, m the conjugate of its mirror image and w the root, and d = (1 + i w^k) / 2 * (a -
 * m), the new terms are m + d and the conjugate of a - d. The inverse direction doubles them. */
static void emit_untangling(const struct fft_work *work, bool inverse)
{
    struct indexer *ix = work->e->ix;
    struct loop_builder *b = ix->b;
    int64_t half = work->length;
    if (half < 2)
        return;
    struct literal *table = table_new(work, half / 2);
    for (int64_t k = 1; k <= half / 2; k++)
        table_set(table, k - 1,
                  (1 + root_of_unity((inverse ? 1 : -1) * (2 * k + half), 4 * half)) / 2);
    struct fft_work shares = table_points(work, table);

    struct index_loop loop = pairs_begin(ix, half);
    const struct index *places[] = {loop.counter, mirrored(ix, loop.counter, half)};
    for (int i = 0; inverse && i < 2; i++)
        places[i] = fft_starting_place(work, places[i]);
    struct point a = get(work, places[0]), mirror = get(work, places[1]), d, y[2];
    d.real = loop_binary(b, LOOP_SUB, a.real, mirror.real);
    d.imaginary = loop_binary(b, LOOP_ADD, a.imaginary, mirror.imaginary);
    d = multiply(b, d, get(&shares, index_affine(ix, loop.counter, 1, -1)));
    y[0].real = loop_binary(b, LOOP_ADD, d.real, mirror.real);
    y[0].imaginary = loop_binary(b, LOOP_SUB, d.imaginary, mirror.imaginary);
    y[1].real = loop_binary(b, LOOP_SUB, a.real, d.real);
    y[1].imaginary = loop_binary(b, LOOP_SUB, d.imaginary, a.imaginary);
    for (int i = 0; i < 2; i++)
        put(work, places[i], inverse ? combine(b, LOOP_ADD, y[i], y[i]) : y[i]);
    index_loop_end(ix, loop);
}

/* The first and the last term of a real signal are real, and come from the first point alone. */
static void emit_end_terms(const struct fft_work *work, bool inverse)
{
    struct indexer *ix = work->e->ix;
    struct loop_builder *b = ix->b;
    const struct index *first = index_constant(ix, 0);
    struct point x = get(work, first);
    struct loop_value *sum = loop_binary(b, LOOP_ADD, x.real, x.imaginary);
    struct loop_value *difference = loop_binary(b, LOOP_SUB, x.real, x.imaginary);
    struct loop_value *zero = number_like(b, x, 0);
    put(work, first, (struct point){sum, inverse ? difference : zero});
    if (!inverse)
        put(work, index_constant(ix, work->length), (struct point){difference, zero});
}

void emit_fft_stages(const struct fft_work *work)
{
    enum fft_form form = fft_form_of(work->e->root);
    if (form == FFT_TO_REAL) {
        emit_end_terms(work, true);
        emit_untangling(work, true);
        /* Swapping the parts reverses the direction. */
        struct fft_work swapped = *work;
        swapped.origin = index_affine(work->e->ix, work->origin, 1, work->part_step);
        swapped.part_step = -work->part_step;
        emit_stages(&swapped);
        return;
    }
    emit_stages(work);
    if (form == FFT_FROM_REAL) {
        emit_end_terms(work, false);
        emit_untangling(work, false);
    }
}

/* The last stage takes every `radix`th point as one of its transforms, and so on inward. */
static const struct literal *starting_places(const struct fft_work *work)
{
    struct weight_store *store = work->e->weights;
    enum dtype type = work->length <= UINT16_MAX + 1 ? DTYPE_U16 : DTYPE_S32;
    struct literal *places = literal_new(store->arena, type, DIMS(work->length));
    for (int64_t point = 0; point < work->length; point++) {
        int64_t place = 0, rest = point;
        for (int stage = work->stage_count - 1; stage >= 0; rest /= work->radices[stage--])
            place = place * work->radices[stage] + rest % work->radices[stage];
        literal_set_int(places, point, place);
    }
    return shared_literal(store, places);
}

struct fft_work fft_plan(struct emitter *e, int lanes)
{
    struct fft_work work = {.e = e, .length = fft_length(e->root)};
    work.length /= fft_form_of(e->root) == FFT_COMPLEX ? 1 : 2;
    int64_t rest = work.length;
    int widest = e->request->options->small_code ? SMALL_EVEN_RADIX : WIDEST_EVEN_RADIX;
    /* The first stage has no twiddles, so a wide radix gains most there. */
    while (rest % 2 == 0) {
        int radix = (int)gcd64(rest, widest);
        if (radix == WIDEST_EVEN_RADIX && gcd64(rest / radix, 4) == 2)
            radix /= 2; /* 4 and 4 are less work than 8 and 2 */
        rest /= work.radices[work.stage_count++] = radix;
    }
    for (int factor = 3; rest > 1; factor += 2)
        while (rest % factor == 0)
            rest /= work.radices[work.stage_count++] = factor;

    int last = work.stage_count > 0 ? work.radices[work.stage_count - 1] : 1;
    if (is_looped(e, last))
        work.spare = emitter_scratch(e, 2 * (int64_t)last * lanes * dtype_bytes(e->root->type));
    work.starting_places = starting_places(&work);
    return work;
}
