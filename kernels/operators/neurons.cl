// One tile of an ensemble: PACKS packs that stay in registers from `begin` to `end`, or with STREAMS any multiple of
// that. With GATHERS_ALONE each lane adds up all dimensions of the input, and so needs no exchange.

// With one dimension every lane gathers it, which saves an exchange.
DEVICE_FN uint NAME(own_dimension)(const Context* c, uint first) { return DIMENSIONS == 1 ? 0 : first + c->lane; }

#ifdef RUNS
// A CPU spends more on looking a spiking neuron's inputs up than on its step. So where input i has only runs, and no
// more than hexadecimal digit i of RUNS, that is done once for the tile.
DEVICE_FN bool NAME(find_runs)(const Context* c, NAME(Held) * tile) {
    UNROLLED for (int i = 0; i < 2 + FURTHER_INPUTS; ++i) {
        const Gather gather = NAME(input)(c, &tile->row, i);
        if (gather.depth > 0 || gather.runs > ((ulong)RUNS >> 4 * i & 15)) return false;
        UNROLLED for (int k = 0; k < 4; ++k) {
            const Entry entry = k < gather.runs ? entries_at(c, gather.entries)[k] : (Entry){0, 0};
            tile->runs[i][k] = k < gather.runs ? signal_at(c, entry.ref) : fixed_at(c, tile->row.weights);
            tile->run_weights[i][k] = entry.weight;
        }
    }
    return true;
}
#endif

DEVICE_FN void NAME(step_held)(const Context* c, NAME(Held) * tile) {
    const NeuronsRow* row = &tile->row;
    scalar x[MOST(DIMENSIONS) + 1];
    scalar input_watch = 0;
#if GATHERS_ALONE
    UNROLLED for (int i = 0; i < DIMENSIONS; ++i) x[i] = 0;
    add_entries_of_many(c, row->vector, row->dimensions, 0, 1, DIMENSIONS, x);
    UNROLLED for (int i = 0; i < DIMENSIONS; ++i) input_watch = fma(x[i], (scalar)0, input_watch);
#else
    UNROLLED for (int first = 0; first < DIMENSIONS; first += LANES) {
        const uint index = NAME(own_dimension)(c, first);
        scalar value = 0;
#if ENTRIES > 0
        value = add_held(c, tile->entries, ENTRIES, 0);
#endif
        if (index < row->dimensions) add_entries(c, row->vector, row->dimensions, index, 1, &value);
        input_watch = fma(value, (scalar)0, input_watch);
        UNROLLED for (int i = 0; i < LANES; ++i) {
            if (first + i < DIMENSIONS) x[first + i] = DIMENSIONS == 1 ? value : scalar_of_lane(c, value, i);
        }
    }
#endif
    real decoded[MOST(OUTPUTS) + 1];
    UNROLLED for (int i = 0; i < OUTPUTS; ++i) decoded[i] = 0;
    real watch = 0;
#if STREAMS
    uint first = 0;
#ifdef RUNS
    const uint plain = NAME(find_runs)(c, tile) ? row->count / WIDTH * WIDTH : 0;
    ROLLED for (tile->is_plain = true; first < plain; first += WIDTH) {
        NAME(load)(c, tile, first);
        NAME(step_packs)(c, tile, first, x, decoded, &watch);
        NAME(store)(c, tile, first);
    }
    tile->is_plain = false;
#endif
    ROLLED for (; first < row->count; first += PACKS * WIDTH) {
        NAME(load)(c, tile, first);
        NAME(step_packs)(c, tile, first, x, decoded, &watch);
        NAME(store)(c, tile, first);
    }
#else
    NAME(step_packs)(c, tile, 0, x, decoded, &watch);
#endif
    if (OUTPUTS > 0) store_pack_sums(c, decoded, OUTPUTS, signal_at(c, row->outputs), row->output_count);
    if (input_watch != 0 || is_tripped(watch)) report(c, row->fault);
}

DEVICE_FN void NAME(begin)(const Context* c, global const uint* task, NAME(Held) * tile) {
    tile->row = *(global const NeuronsRow*)task;
    UNROLLED for (int i = 0; i < SHARED_PARAMETERS; ++i) tile->parameters[i] = c->constants[tile->row.parameters + i];
    if (!STREAMS) NAME(load)(c, tile, 0);
#if ENTRIES > 0
    Gather* vector = &tile->row.vector;
    hold_entries(c, *vector, tile->row.dimensions, NAME(own_dimension)(c, 0), 0, ENTRIES, tile->entries);
    vector->entries += ENTRIES * tile->row.dimensions * (sizeof(Entry) / sizeof(uint));
    vector->depth -= min(vector->depth, (uint)ENTRIES);
#endif
}

DEVICE_FN void NAME(end)(const Context* c, const NAME(Held) * tile) {
    if (!STREAMS) NAME(store)(c, tile, 0);
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    Context c[] = {*start};
    NAME(Held) tile;
    NAME(begin)(c, task, &tile);
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        if (HAS_GAINED && done + 4 < steps) fetch_runs_early(c, tile.row.gained, tile.row.count / WIDTH, 4);
        if (HAS_CURRENT && done + 4 < steps) fetch_runs_early(c, tile.row.current, tile.row.count / WIDTH, 4);
        NAME(step_held)(c, &tile);
    }
    NAME(end)(c, &tile);
}
