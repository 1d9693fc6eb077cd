// Encodes, steps and decodes PACKS packs of neurons, with nothing in between going through memory.
// Sizes are those of the form: a smaller ensemble has zeros for the rest of its encoders and decoders, and spare
// places repeat its last neuron. The generator supplies NAME(respond), which calls the neuron model.
// Among synapses, the extras go on with the ref and the first of the spike bits, and an Inlet for each input. Those in
// INLETS take a ring's sums.

// What the neurons of a pack get from one dimension.
#if BUNDLED
typedef real NAME(Value);
#else
typedef scalar NAME(Value);
#endif

typedef struct {
    real bias, gain;
    real encoders[MOST(DIMENSIONS) + 1], decoders[MOST(OUTPUTS) + 1];
    real own_parameters[MOST(OWN_PARAMETERS) + 1], state[MOST(STATES) + 1];
} NAME(Pack);

typedef struct {
    NeuronsRow row;
    scalar parameters[SHARED_PARAMETERS + 1];
    NAME(Pack) packs[PACKS];
    Entry entries[ENTRIES + 1];  // the first of a lane's dimension; `row.vector` then has only the rest
#ifdef RUNS
    bool is_plain;  // the pack is whole, and its inputs are these runs
    global const scalar* runs[2 + FURTHER_INPUTS][4];
    scalar run_weights[2 + FURTHER_INPUTS][4];
#endif
} NAME(Held);

DEVICE_FN void NAME(load)(const Context* c, NAME(Held) * tile, uint first) {
    const uint per_neuron = 1 + HAS_GAINED + DIMENSIONS + OUTPUTS + OWN_PARAMETERS;
    global const scalar* from = fixed_at(c, tile->row.weights) + (size_t)first * per_neuron;
    global const scalar* state = c->state + tile->row.state + (size_t)first * STATES;
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        NAME(Pack)* pack = &tile->packs[p];
        pack->bias = load_pack(c, from);
        if (HAS_GAINED) pack->gain = load_pack(c, from + WIDTH);
        from += (1 + HAS_GAINED) * WIDTH;
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i, from += WIDTH) pack->encoders[i] = load_pack(c, from);
        UNROLLED for (int i = 0; i < OUTPUTS; ++i, from += WIDTH) pack->decoders[i] = load_pack(c, from);
        UNROLLED for (int i = 0; i < OWN_PARAMETERS; ++i, from += WIDTH) pack->own_parameters[i] = load_pack(c, from);
        UNROLLED for (int i = 0; i < STATES; ++i, state += WIDTH) pack->state[i] = load_pack(c, state);
    }
}

DEVICE_FN void NAME(store)(const Context* c, const NAME(Held) * tile, uint first) {
    global scalar* state = c->state + tile->row.state + (size_t)first * STATES;
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        UNROLLED for (int i = 0; i < STATES; ++i, state += WIDTH) store_pack(c, state, tile->packs[p].state[i]);
    }
}

DEVICE_FN void NAME(tap)(const Context* c, uint ref, uint first, int left, real values) {
    if (ref != NOWHERE) store_some(c, signal_at(c, ref) + first, values, left);
}

// Input 0 is the gained one, 1 the current, and the further ones follow.
DEVICE_FN Gather NAME(input)(const Context* c, const NeuronsRow* row, uint i) {
    return i == 0 ? row->gained : i == 1 ? row->current : ((global const Gather*)(c->tables + row->extras + STATES))[i - 2];
}

DEVICE_FN void NAME(gather)(const Context* c, const NAME(Held) * tile, const uint i, uint first, const uint packs, real* sums) {
#ifdef RUNS
    if (tile->is_plain) {
        *sums = 0;
        UNROLLED for (int k = 0; k < 4; ++k) {
            if (k < ((ulong)RUNS >> 4 * i & 15)) *sums = fma((real)tile->run_weights[i][k], load_pack(c, tile->runs[i][k] + first), *sums);
        }
        return;
    }
#endif
    gather_packs(c, NAME(input)(c, &tile->row, i), tile->row.count, first, packs, 1, sums);
}

// Steps the packs that are loaded, and adds their part to the decoded sums.
DEVICE_FN void NAME(step_packs)(const Context* c, NAME(Held) * tile, uint first, const NAME(Value) * x, real* decoded,
                                real* watch) {
    const NeuronsRow* row = &tile->row;
    global const uint* extras = c->tables + row->extras;
    real gained[PACKS], direct[PACKS];
#ifdef INLETS
    global const uint* spiking = extras + STATES + FURTHER_INPUTS * sizeof(Gather) / sizeof(uint);
#endif
#if defined(INLETS) && INLETS > 0
    global const Inlet* inlets = (global const Inlet*)(spiking + 2);
    Sums sums[2 + FURTHER_INPUTS];
    long found[2 + FURTHER_INPUTS][PACKS];
    UNROLLED for (int i = 0; i < 2 + FURTHER_INPUTS; ++i) {
        if (INLETS >> i & 1) load_sums(c, sums[i] = sums_of(c, inlets[i]) + first, row->count - first, PACKS, found[i]);
    }
#define TAKE_INLET(i, p, value) \
    if (INLETS >> (i) & 1) take_sums(c, sums[i] + (p) * WIDTH, c->constants[inlets[i].unit], 1, found[i] + (p), &(value))
#else
#define TAKE_INLET(i, p, value)
#endif
    if (HAS_GAINED) NAME(gather)(c, tile, 0, first, PACKS, gained);
    if (HAS_CURRENT) NAME(gather)(c, tile, 1, first, PACKS, direct);
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        NAME(Pack)* pack = &tile->packs[p];
        const uint at = first + p * WIDTH;
#ifdef RUNS
        const int left = tile->is_plain ? WIDTH : row->count - at;
#else
        const int left = row->count - at;
#endif
        TAKE_INLET(0, p, gained[p]);
        TAKE_INLET(1, p, direct[p]);
        real current = pack->bias;
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i) current = fma(pack->encoders[i], (real)x[i], current);
        if (HAS_GAINED) current = fma(pack->gain, gained[p], current);
        if (HAS_CURRENT) current += direct[p];
        real further[MOST(FURTHER_INPUTS) + 1];
        UNROLLED for (int i = 0; i < FURTHER_INPUTS; ++i) {
            NAME(gather)(c, tile, 2 + i, at, 1, further + i);
            TAKE_INLET(2 + i, p, further[i]);
        }

        real activity = NAME(respond)(c, c->constants + row->parameters, tile->parameters, pack->own_parameters,
                                      pack->state, current, further);

        // A spiking neuron turns NaN into silence, so it has to be caught here.
        real seen = HAS_GAINED || HAS_CURRENT ? watched(0, current) : (real)0;
        if (CHECKS_STATE) {
            // Spare places lack their neuron's own inputs, and may go anywhere.
            const mask is_neuron = first_of_pack(c, left);
            UNROLLED for (int i = 0; i < STATES; ++i) seen = watched(seen, pack->state[i]);
#if !defined(FINDS_BITS) || !FINDS_BITS
            seen = watched(seen, activity);
#endif
            seen = where(is_neuron, seen, 0);
            activity = where(is_neuron, activity, 0);
        }
        if (HAS_GAINED || HAS_CURRENT || CHECKS_STATE) *watch += seen;

        UNROLLED for (int i = 0; i < OUTPUTS; ++i) decoded[i] = fma(pack->decoders[i], activity, decoded[i]);
        if (TAPS_ACTIVITY) NAME(tap)(c, row->activity, at, left, activity);
#if defined(FINDS_BITS) && FINDS_BITS
        if (left > 0) store_spike_bits(c, signal_at(c, spiking[0]), spiking[1] + at, (activity != 0) & first_of_pack(c, left));
#endif
        if (TAPS_INSIDES) {
            NAME(tap)(c, row->total_current, at, left, current);
            UNROLLED for (int i = 0; i < STATES; ++i) NAME(tap)(c, extras[i], at, left, pack->state[i]);
        }
    }
}

#undef TAKE_INLET
