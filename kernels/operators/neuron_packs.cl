// Encodes, steps and decodes PACKS packs of neurons, with nothing in between going through memory.
// Sizes are those of the form: a smaller ensemble has zeros for the rest of its encoders and decoders, and spare
// places repeat its last neuron. The generator supplies NAME(respond), which calls the neuron model.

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

DEVICE_FN void NAME(tap)(const Context* c, const NeuronsRow* row, uint ref, uint first, real values) {
    if (ref != NOWHERE) store_some(c, signal_at(c, ref) + first, values, row->count - first);
}

// Steps the packs that are loaded, and adds their part to the decoded sums.
DEVICE_FN void NAME(step_packs)(const Context* c, NAME(Held) * tile, uint first, const NAME(Value) * x, real* decoded,
                                real* watch) {
    const NeuronsRow* row = &tile->row;
    global const uint* extras = c->tables + row->extras;
    real gained[PACKS], direct[PACKS];
    if (HAS_GAINED) gather_packs(c, row->gained, row->count, first, PACKS, 1, gained);
    if (HAS_CURRENT) gather_packs(c, row->current, row->count, first, PACKS, 1, direct);
    UNROLLED for (uint p = 0; p < PACKS; ++p) {
        NAME(Pack)* pack = &tile->packs[p];
        const uint at = first + p * WIDTH;
        real current = pack->bias;
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i) current = fma(pack->encoders[i], (real)x[i], current);
        if (HAS_GAINED) current = fma(pack->gain, gained[p], current);
        if (HAS_CURRENT) current += direct[p];
        real further[MOST(FURTHER_INPUTS) + 1];
        UNROLLED for (int i = 0; i < FURTHER_INPUTS; ++i) {
            further[i] = gather_pack(c, ((global const Gather*)(extras + STATES))[i], row->count, at);
        }

        real activity = NAME(respond)(c, c->constants + row->parameters, tile->parameters, pack->own_parameters,
                                      pack->state, current, further);

        // A spiking neuron turns NaN into silence, so it has to be caught here.
        real seen = HAS_GAINED || HAS_CURRENT ? watched(0, current) : (real)0;
        if (CHECKS_STATE) {
            // Spare places lack their neuron's own inputs, and may go anywhere.
            const mask is_neuron = first_of_pack(c, row->count - at);
            UNROLLED for (int i = 0; i < STATES; ++i) seen = watched(seen, pack->state[i]);
            seen = where(is_neuron, watched(seen, activity), 0);
            activity = where(is_neuron, activity, 0);
        }
        if (HAS_GAINED || HAS_CURRENT || CHECKS_STATE) *watch += seen;

        UNROLLED for (int i = 0; i < OUTPUTS; ++i) decoded[i] = fma(pack->decoders[i], activity, decoded[i]);
        if (TAPS_ACTIVITY) NAME(tap)(c, row, row->activity, at, activity);
        if (TAPS_INSIDES) {
            NAME(tap)(c, row, row->total_current, at, current);
            UNROLLED for (int i = 0; i < STATES; ++i) NAME(tap)(c, row, extras[i], at, pack->state[i]);
        }
    }
}
