// A pack holds one synapse of each of its rows. With OWN_DELAYS those differ; otherwise all have the longest.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const GradedRow row = *(global const GradedRow*)task;
    const MatrixRow* matrix = &row.matrix;
    Context c[] = {*start};
    global scalar* weights = LEARNS ? learned_at(c, matrix->weights) : (global scalar*)fixed_at(c, matrix->weights);
    global const uint* columns = (global const uint*)fixed_at(c, row.words);
    global const uint *delays = columns + row.length * WIDTH, *places = delays + OWN_DELAYS * row.length * WIDTH;
    global scalar* ring = c->state + row.state;
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        const uint now = c->step % row.slots;
        const bool is_audited = OPERANDS > 0 && NAME(is_audited)(c);
        real operands[OPERANDS + 1], sum = 0, wanted = 0, missed = 0;
        NAME(read_values)(c, matrix, ~(ulong)(ROW_OPERANDS | COLUMN_OPERANDS), 0, operands);
        NAME(read_packs)(c, matrix, ROW_OPERANDS, 0, matrix->rows, operands);
        ROLLED for (uint first = 0; first < row.length * WIDTH; first += WIDTH) {
            const Scattered at = scattered(c, columns + first, matrix->columns);
            real weight = load_pack(c, weights + first);
            if (OPERANDS > 0 && c->step > 1) {
                UNROLLED for (int i = 0; i < OPERANDS; ++i) {
                    if ((ulong)COLUMN_OPERANDS >> i & 1) operands[i] = load_scattered(c, signal_at(c, c->tables[matrix->operands + i]), at);
                }
                const real change = where(at.is_there, NAME(change)(c, c->constants + matrix->parameters, weight, operands), 0);
                if (is_audited) NAME(note_rounding)(weight, change, &wanted, &missed);
                weight += change;
                store_pack(c, weights + first, weight);
            }
            if (COPIES) store_scattered(c, signal_at(c, matrix->copy), weight, places + first);
            real sent = weight * load_scattered(c, signal_at(c, matrix->input), at);
            sum += sent;
            if (!OWN_DELAYS) continue;
            FOR_EACH_PLACE(c, i) {
                const uint slot = now + delays[first + i];
                ring[min(slot, slot - row.slots) * WIDTH + i] += own_value(sent, i);
            }
        }
        if (!OWN_DELAYS) store_pack(c, ring + (now + row.slots - 1) % row.slots * WIDTH, sum);
        store_some(c, signal_at(c, matrix->output), load_pack(c, ring + now * WIDTH), matrix->rows);
        store_pack(c, ring + now * WIDTH, (real)0);
        if (is_tripped(watched(0, sum))) report(c, row.fault);
        if (!is_audited) continue;
        global scalar* audit = c->state + matrix->audit;
        store_pack(c, audit, load_pack(c, audit) + wanted);
        store_pack(c, audit + WIDTH, load_pack(c, audit + WIDTH) + missed);
    }
}
