// The same neurons of up to WIDTH small ensembles, `output_count` in number. A pack holds one neuron of each, so no
// place is spare and no sum crosses lanes. On a GPU the row's vector gathers a pack for each dimension; on a CPU its
// extras are a Gather for each. Its `fault` leads to a word for each ensemble, and `outputs` to such a list for each.
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    Context c[] = {*start};
    NAME(Held) tile;
    tile.row = *(global const NeuronsRow*)task;
    const NeuronsRow* row = &tile.row;
    UNROLLED for (int i = 0; i < SHARED_PARAMETERS; ++i) tile.parameters[i] = c->constants[row->parameters + i];
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        real x[MOST(DIMENSIONS) + 1], decoded[MOST(OUTPUTS) + 1], watch = 0;
#if LANES > 1 && MOST(DIMENSIONS) > 0
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i) x[i] = 0;
        add_entries_of_many(c, row->vector, DIMENSIONS * WIDTH, c->lane, WIDTH, DIMENSIONS, x);
#else
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i) {
            x[i] = gather_pack(c, ((global const Gather*)(c->tables + row->extras))[i], row->output_count, 0);
        }
#endif
        UNROLLED for (int i = 0; i < DIMENSIONS; ++i) watch = watched(watch, x[i]);
        UNROLLED for (int i = 0; i < OUTPUTS; ++i) decoded[i] = 0;
        ROLLED for (uint first = 0; first < row->count; first += PACKS * WIDTH) {
            NAME(load)(c, &tile, first);
            NAME(step_packs)(c, &tile, first, x, decoded, &watch);
            NAME(store)(c, &tile, first);
        }
        UNROLLED for (int i = 0; i < OUTPUTS; ++i) {
            FOR_EACH_PLACE(c, place) {
                const uint ref = c->tables[row->outputs + i * WIDTH + place];
                if (ref != NOWHERE) *signal_at(c, ref) = own_value(decoded[i], place);
            }
        }
        if (!is_tripped(watch)) continue;
        FOR_EACH_PLACE(c, place) {
            if (place < row->output_count && own_value(watch, place) != 0) report(c, c->tables[row->fault + place]);
        }
    }
}
