/* Gamma, Poisson and binomial random tensors, by rejection. Each output has a stretch of the stream
 * to itself, and takes the two float64 values of each block in reverse order, as in TensorFlow. */
#include "compose/approximate.h"
#include "compose/formula.h"
#include "compose/math/gamma.h"
#include "compose/random/philox.h"
#include "frontend/tensorflow/ops/random/streams.h"

enum { MOST_TRIES = 1000, BLOCKS_PER_WAIT = 42 };

struct sampler {
    struct dims dims;
    struct stream stream;
    struct hlo_node *numbers; /* u64: each output's place in the stream, counted in stretches */
};

/* `dims` must end with the parameters' sizes. The outputs of one parameter are numbered together.
 */
static struct sampler sampler_for(struct op *op, struct dims dims, struct dims parameters,
                                  int64_t blocks)
{
    struct hlo_graph *graph = op->graph;
    int leading = dims.count - parameters.count;
    struct sizes *sizes = hlo_sizes(graph);
    if (leading < 0 || !dims_may_agree(dims_slice(dims, leading, dims.count), parameters))
        op_refuse(op, "expected a shape that ends with the parameters' %s, found %s",
                  sizes_text(sizes, parameters), sizes_text(sizes, dims));
    for (int i = 0; i < parameters.count; i++) {
        hlo_check_size(graph, size_equal(sizes, dims.at[leading + i], parameters.at[i]),
                       HLO_FAILURE_SIZE_MISMATCH);
        dims.at[leading + i] = parameters.at[i];
    }
    struct dims table =
        DIMS(size_product(sizes, dims_slice(dims, 0, leading)), size_product(sizes, parameters));
    struct hlo_node *numbers = hlo_add(
        graph, hlo_with_size(graph, HLO_MUL, hlo_iota(graph, DTYPE_U64, table, 1), table.at[0]),
        hlo_iota(graph, DTYPE_U64, table, 0));
    return (struct sampler){dims, op_stream(op, blocks), hlo_reshape(graph, numbers, dims)};
}

/* The ops with seed attributes give the shape without the parameter's sizes. */
static struct sampler sampler_of_one(struct op *op, const struct hlo_node *parameter)
{
    struct dims dims = op_random_shape(op);
    if (op->row->variant == STREAM_OF_NODE)
        dims = dims_concat(dims, parameter->dims);
    return sampler_for(op, dims, parameter->dims, op_blocks_for(op, dims));
}

static struct hlo_node *stretch_starts(struct hlo_graph *graph, const struct sampler *sampler,
                                       int blocks)
{
    return hlo_with(graph, HLO_MUL, sampler->numbers, blocks);
}

/* The two uniform values of block number `index`, an s32 scalar, of each stretch. */
static struct block nth_uniforms(struct hlo_graph *graph, const struct sampler *sampler, int blocks,
                                 struct hlo_node *index)
{
    struct hlo_node *starts = stretch_starts(graph, sampler, blocks);
    struct block words =
        philox_words(graph, sampler->stream, FORMULA(graph, "starts + u64(index)", starts, index));
    return block_uniforms(graph, words, DTYPE_F64);
}

static struct hlo_node *for_each_output(struct hlo_graph *graph, const struct sampler *sampler,
                                        struct hlo_node *x)
{
    return hlo_broadcast_to(graph, x, sampler->dims);
}

/* Takes a value where `wanted`: the `spare` one of an earlier block, unless that is NaN, and
 * otherwise one from the block at `position`. */
static struct hlo_node *take(struct hlo_graph *graph, const struct sampler *sampler, bool normal,
                             struct hlo_node *wanted, struct hlo_node **position,
                             struct hlo_node **spare)
{
    struct block words = philox_words(graph, sampler->stream, *position);
    struct block pair = (normal ? block_normals : block_uniforms)(graph, words, DTYPE_F64);
    struct hlo_node *kept = *spare, *first = pair.at[1], *second = pair.at[0];
    *position =
        hlo_add(graph, *position, FORMULA(graph, "u64(wanted & kept != kept)", wanted, kept));
    *spare = FORMULA(graph, "!wanted ? kept : kept != kept ? second : nan", wanted, kept, second);
    return FORMULA(graph, "kept != kept ? first : kept", kept, first);
}

/* Marsaglia and Tsang's method (2000). Below 1, it draws for alpha + 1 and scales that down. */
static struct hlo_node *lower_gamma(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *input = op_input(op, op_first_parameter(op));
    struct sampler sampler = sampler_of_one(op, input);
    struct hlo_node *alpha = hlo_convert(graph, input, DTYPE_F64);
    struct hlo_node *d = FORMULA(graph, "alpha < 1 ? alpha + 2 / 3 : alpha - 1 / 3", alpha);
    struct hlo_node *none = FORMULA(graph, "as(d, nan)", d);
    struct iteration search = iteration_begin(
        graph, for_each_output(graph, &sampler, FORMULA(graph, "d > 0", d)),
        NODES(none, stretch_starts(graph, &sampler, BLOCKS_PER_OUTPUT), none, none));
    struct hlo_graph *body = search.body;
    struct hlo_node *position = search.values[1];
    struct hlo_node *spare_normal = search.values[2], *spare_uniform = search.values[3];
    struct hlo_node *x =
        take(body, &sampler, true, hlo_integer(body, DTYPE_BOOL, true), &position, &spare_normal);
    struct hlo_node *v = FORMULA(body, "1 + 1 / 3 / sqrt(d) * x", d, x);
    struct hlo_node *u =
        take(body, &sampler, false, FORMULA(body, "v > 0", v), &position, &spare_uniform);
    v = FORMULA(body, "v * v * v", v);
    struct hlo_node *rejected = FORMULA(
        body,
        "v <= 0 | u >= 1 - 0.0331 * norm(x * x) & log(u) >= 0.5 * x * x + d * (1 - v + log(v))", u,
        v, x, d);
    struct hlo_node **last = iteration_end(
        &search, rejected, MOST_TRIES,
        (struct hlo_node *[]){hlo_mul(body, d, v), position, spare_normal, spare_uniform});

    x = last[0];
    u = take(graph, &sampler, false, hlo_integer(graph, DTYPE_BOOL, true), &last[1], &last[3]);
    struct hlo_node *first =
        nth_uniforms(graph, &sampler, BLOCKS_PER_OUTPUT, hlo_integer(graph, DTYPE_S32, 0)).at[1];
    x = FORMULA(
        graph,
        "abs(alpha - 1) < epsilon(alpha) ? -log(1 - first) : alpha < 1 ? x * pow(u, 1 / alpha) : x",
        alpha, first, x, u);
    return hlo_convert(graph, x, input->type);
}

/* Random steps, one after another. None goes backward. */
struct walk {
    const char *next; /* the next place: a formula of the last, `x`, the uniform `u` and `p` */
    double start;
    struct hlo_node *p, *limit;
    int blocks;
};

/* How many steps end within the limit. Each round takes the two that one block gives. */
static struct hlo_node *count_steps(struct hlo_graph *graph, const struct sampler *sampler,
                                    struct hlo_node *active, const struct walk *walk)
{
    struct iteration search = iteration_begin(
        graph, for_each_output(graph, sampler, active),
        NODES(hlo_scalar(graph, DTYPE_F64, 0), hlo_scalar(graph, DTYPE_F64, walk->start)));
    struct hlo_graph *body = search.body;
    struct block pair =
        nth_uniforms(body, sampler, walk->blocks, hlo_with(body, HLO_SUB, search.round, 1));
    struct hlo_node *steps = search.values[0], *x = search.values[1], *p = walk->p, *fits = NULL;
    for (int i = 1; i >= 0; i--) {
        struct hlo_node *u = pair.at[i];
        x = FORMULA(body, walk->next, x, u, p);
        fits = hlo_binary(body, HLO_LE, x, walk->limit);
        steps = hlo_add(body, steps, hlo_convert(body, fits, DTYPE_F64));
    }
    return iteration_end(&search, fits, MOST_TRIES, (struct hlo_node *[]){steps, x})[0];
}

/* Hoermann's transformed rejection (1993): a candidate k under a hat with these coefficients. */
struct hat {
    struct hlo_node *a, *b, *centre, *area;
    struct hlo_node *sure; /* away from the edges, a candidate with v below this is accepted */
};

struct candidate {
    struct hlo_node *k, *is_sure, *log_height;
};

static struct candidate propose(const struct iteration *search, const struct sampler *sampler,
                                const struct hat *hat)
{
    struct hlo_graph *body = search->body;
    struct hlo_node *starts = stretch_starts(body, sampler, BLOCKS_PER_OUTPUT),
                    *round = search->round;
    struct block words = philox_words(body, sampler->stream,
                                      FORMULA(body, "starts + u64(round - 1)", starts, round));
    struct block pair = block_uniforms(body, words, DTYPE_F64);
    struct hlo_node *u = hlo_with(body, HLO_SUB, pair.at[1], 0.5), *v = pair.at[0];
    struct hlo_node *edge = FORMULA(body, "0.5 - abs(u)", u);
    struct hlo_node *a = hat->a, *b = hat->b, *centre = hat->centre, *area = hat->area,
                    *sure = hat->sure;
    return (struct candidate){
        FORMULA(body, "floor((2 * a / edge + b) * u + centre)", a, b, edge, u, centre),
        FORMULA(body, "edge >= 0.07 & v <= sure", edge, v, sure),
        FORMULA(body, "log(v * area / (a / (edge * edge) + b))", v, area, a, b, edge),
    };
}

static struct hlo_node *accept_first(struct iteration *search, struct candidate candidate,
                                     struct hlo_node *log_density)
{
    struct hlo_node *is_sure = candidate.is_sure, *log_height = candidate.log_height;
    struct hlo_node *rejected = FORMULA(search->body, "!(is_sure | log_height <= log_density)",
                                        is_sure, log_height, log_density);
    return iteration_end(search, rejected, MOST_TRIES, &candidate.k)[0];
}

static struct hlo_node *log_factorial(struct hlo_graph *graph, struct hlo_node *k)
{
    return log_gamma(graph, FORMULA(graph, "max(k + 1, 0)", k));
}

/* Below a rate of 10, it counts the uniform factors whose product stays above exp(-rate). */
static struct hlo_node *lower_poisson(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *input = op_input(op, op_first_parameter(op));
    struct sampler sampler = sampler_of_one(op, input);
    struct hlo_node *rate = hlo_convert(graph, input, DTYPE_F64);
    struct walk arrivals = {"x * u", -1, rate, FORMULA(graph, "-exp(-rate)", rate),
                            BLOCKS_PER_OUTPUT};
    struct hlo_node *few =
        count_steps(graph, &sampler, FORMULA(graph, "rate < 10", rate), &arrivals);

    struct hlo_node *b = FORMULA(graph, "0.931 + 2.53 * sqrt(rate)", rate);
    struct hat hat = {FORMULA(graph, "0.02483 * b - 0.059", b), b,
                      FORMULA(graph, "rate + 0.43", rate),
                      FORMULA(graph, "1.1239 + 1.1328 / (b - 3.4)", b),
                      FORMULA(graph, "0.9277 - 3.6224 / (b - 2)", b)};
    struct iteration search = iteration_begin(
        graph, for_each_output(graph, &sampler, FORMULA(graph, "rate >= 10 & rate < inf", rate)),
        NODES(rate));
    struct candidate candidate = propose(&search, &sampler, &hat);
    struct hlo_node *k = candidate.k, *orders = log_factorial(search.body, k);
    struct hlo_node *many = accept_first(
        &search, candidate, FORMULA(search.body, "k * log(rate) - rate - orders", k, rate, orders));
    return hlo_convert(graph, FORMULA(graph, "rate < 10 ? few : many", rate, few, many),
                       attr_type_or(op, "dtype", DTYPE_S64));
}

/* log(p^k (1 - p)^-k / (k! (n - k)!)) */
static struct hlo_node *log_binomial_term(struct hlo_graph *graph, struct hlo_node *n,
                                          struct hlo_node *p, struct hlo_node *k)
{
    struct hlo_node *orders =
        hlo_add(graph, log_factorial(graph, k), log_factorial(graph, hlo_sub(graph, n, k)));
    return FORMULA(graph, "k > n ? -inf : k * log(p / (1 - p)) - orders", k, n, p, orders);
}

/* For p up to 1/2. Below a mean of 10, it counts the geometric waits that fit into n trials. */
static struct hlo_node *binomial(struct hlo_graph *graph, const struct sampler *sampler,
                                 struct hlo_node *n, struct hlo_node *p, struct hlo_node *is_large)
{
    struct walk waits = {"x + ceil(log(u) / log1p(-p))", 0, p, n, BLOCKS_PER_WAIT};
    struct hlo_node *few = count_steps(
        graph, sampler, FORMULA(graph, "!is_large & n > 0 & p > 0", is_large, n, p), &waits);

    struct hlo_node *deviation = FORMULA(graph, "sqrt(n * p * (1 - p))", n, p);
    struct hlo_node *b = FORMULA(graph, "1.15 + 2.53 * deviation", deviation);
    struct hat hat = {FORMULA(graph, "0.0248 * b + 0.01 * p - 0.0873", b, p), b,
                      FORMULA(graph, "n * p + 0.5", n, p),
                      FORMULA(graph, "(2.83 + 5.1 / b) * deviation", b, deviation),
                      FORMULA(graph, "0.92 - 4.2 / b", b)};
    struct hlo_node *peak =
        log_binomial_term(graph, n, p, FORMULA(graph, "floor((n + 1) * p)", n, p));
    struct iteration search =
        iteration_begin(graph, for_each_output(graph, sampler, is_large), NODES(n));
    struct candidate candidate = propose(&search, sampler, &hat);
    struct hlo_node *many =
        accept_first(&search, candidate,
                     hlo_sub(search.body, log_binomial_term(search.body, n, p, candidate.k), peak));
    return hlo_select(graph, is_large, many, few);
}

static struct hlo_node *lower_binomial(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *n = op_input(op, op_first_parameter(op)),
                    *p = op_input(op, op_first_parameter(op) + 1);
    struct dims dims = op_random_shape(op),
                parameters = hlo_broadcast_dims(graph, n->dims, p->dims);
    struct sizes *sizes = hlo_sizes(graph);
    int64_t outputs = size_add(sizes, size_product(sizes, dims),
                               size_mul(sizes, 3, size_product(sizes, parameters)));
    struct sampler sampler =
        sampler_for(op, dims, parameters, op_blocks_for(op, DIMS(outputs, 50)));
    struct hlo_node *rarer = FORMULA(graph, "p > 0.5 ? 1 - p : p", p);
    struct hlo_node *is_large = FORMULA(graph, "n > 0 & n * rarer >= 10", n, rarer);
    n = hlo_convert(graph, n, DTYPE_F64);
    struct hlo_node *k =
        binomial(graph, &sampler, n, hlo_convert(graph, rarer, DTYPE_F64), is_large);
    k = FORMULA(graph, "n <= 0 ? 0 : p != p ? nan : p > 0.5 ? n - k : k", n, p, k);
    return hlo_convert(graph, k, attr_type_or(op, "dtype", DTYPE_S64));
}

static const struct op_row rows[] = {
    {"RandomGamma", lower_gamma, 2, .variant = STREAM_OF_NODE, .takes_sizes = true},
    {"RandomPoisson", lower_poisson, 2, .variant = STREAM_OF_NODE, .takes_sizes = true},
    {"RandomPoissonV2", lower_poisson, 2, .variant = STREAM_OF_NODE, .takes_sizes = true},
    {"StatefulRandomBinomial", lower_binomial, 5, .variant = STREAM_OF_VARIABLE,
     .takes_sizes = true},
    {"StatelessRandomBinomial", lower_binomial, 4, .variant = STREAM_OF_SEED, .takes_sizes = true},
    {"StatelessRandomGammaV2", lower_gamma, 3, .variant = STREAM_OF_SEED, .takes_sizes = true},
    {"StatelessRandomGammaV3", lower_gamma, 5, .variant = STREAM_OF_KEY, .takes_sizes = true},
    {"StatelessRandomPoisson", lower_poisson, 3, .variant = STREAM_OF_SEED, .takes_sizes = true},
};

OP_FAMILY(samplers, "Random distributions", rows);
