// Where a task is: its arenas, its step and its lane. A switch that is data needs a pointer `c` to this in scope.
// The generator supplies FIXED_BUFFERS and LEARNED_BUFFERS, and EACH_FIXED(DO) and EACH_LEARNED(DO) for their numbers.

// Sums over lanes that a task has left in local memory.
typedef struct {
    global scalar* to;
    uint count;
} OpenSums;

typedef struct {
    global const Header* header;
    global const scalar* constants;
    global const uint* tables;
    global scalar* state;
    global scalar* signals;
    global const uint* feed;
    global uint* probes;
    global const scalar* fixed[FIXED_BUFFERS];
    global scalar* learned[LEARNED_BUFFERS];
    local scalar* exchange;  // see exchanges.cl
    OpenSums* open_sums;
    ulong step;
    uint block_step;
    uint lane;
    uint ring_mask, ring_frame, local_frame;
    scalar dt;
#if GENERAL  // see drivers/general.cl
    global const uint *forms, *form;
    global exact* workspace;
#endif
} Context;

#define FIXED_ARGUMENT(i) , global const scalar* restrict fixed_##i
#define LEARNED_ARGUMENT(i) , global scalar* restrict learned_##i
#define PASS_FIXED(i) , fixed_##i
#define PASS_LEARNED(i) , learned_##i
#define KEEP_FIXED(i) c.fixed[i] = fixed_##i;
#define KEEP_LEARNED(i) c.learned[i] = learned_##i + run * header.learned_stride;

// The signals pass between work-items, so they alone are not `restrict`.
#define KERNEL_ARGUMENTS                                                                                    \
    global const scalar *restrict constants, global const uint *restrict tables, global scalar *restrict state, \
        global scalar *signals, global const uint *restrict feed, global uint *restrict probes, ulong first_step, \
        uint steps, uint block_offset, uint entry EACH_FIXED(FIXED_ARGUMENT) EACH_LEARNED(LEARNED_ARGUMENT)
#define PASS_ARGUMENTS                                                                 \
    constants, tables, state, signals, feed, probes, first_step, steps, block_offset, \
        entry EACH_FIXED(PASS_FIXED) EACH_LEARNED(PASS_LEARNED)

// Inlined into the general kernel, this would leave an intrinsic that Oclgrind does not know.
SHARED_FN Context make_context(KERNEL_ARGUMENTS, local scalar* exchange) {
    const Header header = *(global const Header*)tables;
    const size_t run = get_global_id(1);
    Context c;
    c.header = (global const Header*)tables;
    c.constants = constants;
    c.tables = tables + run * header.tables_stride;
    c.state = state + run * header.state_stride;
    c.signals = signals + run * header.signals_stride;
    c.feed = feed + run * header.feed_stride;
    c.probes = probes + run * header.probes_stride;
    EACH_FIXED(KEEP_FIXED)
    EACH_LEARNED(KEEP_LEARNED)
    c.exchange = exchange;
    c.open_sums = 0;
    c.step = first_step;
    c.block_step = block_offset;
    c.lane = LANES == 1 ? 0 : get_local_id(0) % LANES;
    c.ring_mask = header.ring_mask;
    c.ring_frame = header.ring_frame;
    c.local_frame = header.local_frame;
    c.dt = c.constants[0];
    return c;
}

// As many of the next `steps` steps as a run takes: those of a batch end one by one.
DEVICE_FN uint steps_of_run(const Context* c, uint run, uint steps) {
    const uint run_steps = c->header->run_steps;
    return run_steps == 0 ? steps : min(steps,
                                        sub_sat(((global const uint*)c->header)[run_steps + run], c->block_step));
}

DEVICE_FN void advance(Context* c, uint steps) {
    c->step += steps;
    c->block_step += steps;
}

// Moves to the steps of a stage that this work-group takes, which are `tile_steps` or with 0 all, and gives the task
// of this team, if it has one. The entry is the first row and the number of rows. `steps` is equal in all lanes, and a
// GPU's compiler must be able to see that.
DEVICE_FN global const uint* stage_task(Context* c, uint entry, const uint teams, const uint tile_steps, uint* steps) {
    uint group = get_group_id(0);
    if (tile_steps > 0) {
        // Neighbours differ in time, and so find the same weights in the cache.
        const uint tiles = (*steps + tile_steps - 1) / tile_steps;
        const uint skipped = group % tiles * tile_steps;
        group /= tiles;
        advance(c, skipped);
        *steps = min(*steps - skipped, tile_steps);
    }
    *steps = steps_of_run(c, get_global_id(1), *steps);
    const uint task = group * teams + (teams == 1 ? 0 : get_local_id(0) / LANES);
    return task < c->tables[entry + 1] ? c->tables + c->tables[entry] + task * ROW_WORDS : 0;
}

// These select, because an index that is not a constant would move the whole context from registers to memory.
DEVICE_FN global const scalar* fixed_at(const Context* c, Base base) {
    global const scalar* buffer = c->fixed[0];
    UNROLLED for (uint i = 1; i < FIXED_BUFFERS; ++i) buffer = base.buffer == i ? c->fixed[i] : buffer;
    return buffer + base.offset;
}

DEVICE_FN global scalar* learned_at(const Context* c, Base base) {
    global scalar* buffer = c->learned[0];
    UNROLLED for (uint i = 1; i < LEARNED_BUFFERS; ++i) buffer = base.buffer == i ? c->learned[i] : buffer;
    return buffer + base.offset;
}

// The element that `ref` names, `ahead` steps from now.
DEVICE_FN global scalar* signal_ahead(const Context* c, uint ref, uint ahead) {
    const uint step = (uint)c->step + ahead - (ref >> REF_DELAYED_BIT & 1);
    const bool is_local = ref >> REF_LOCAL_BIT;
    const uint frame = (step & (is_local ? 1 : c->ring_mask)) * (is_local ? c->local_frame : c->ring_frame);
    return c->signals + (frame + (ref & REF_OFFSET_MASK));
}

DEVICE_FN global scalar* signal_at(const Context* c, uint ref) { return signal_ahead(c, ref, 0); }

// The lowest word of a step wins, and words rise in the order in which values flow: the cause is the one reported.
DEVICE_FN void report(const Context* c, uint word) { atomic_min(c->probes + c->block_step, word); }
