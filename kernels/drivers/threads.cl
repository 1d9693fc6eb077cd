// Runs a loop of the model on a CPU's threads, with no launch between its phases or steps. The generator supplies
// RUN_TASK. A phase is divided into hands, and each hand into chunks. Work-group h takes the chunks of hand
// h, whose data stay in its cache, and then any that others have left. So no group needs another to be running.
//
// The entry is the place of the counters in the state, the number of phases, and the place of each in the tables.
// There stands its number of hands, and for each its number of chunks and the place of their bounds among the rows.

// Returns false if this group should leave the rest to the others.
DEVICE_FN bool JOIN(KERNEL, _phase)(const Context* c, Counters counters, global const uint* agenda, uint* ends) {
    const uint hands = agenda[0], own = get_group_id(0);
    for (uint hand = 0; hand < hands; ++hand) ends[hand] += agenda[1 + 2 * hand];
    Wait wait = {0, 0};
    ROLLED for (uint hand = own < hands ? own : 0; hand < hands; hand = open_hand(counters, hands, ends, own)) {
        uint finished = 0;
        const bool may_take = hand == own || wait.polls >= BARRIER_POLLS / 1024;
        ROLLED for (uint left; may_take && (left = take_chunk(counters, hand, ends[hand])) > 0; ++finished) {
            global const uint* bounds = c->tables + agenda[2 + 2 * hand] + (agenda[1 + 2 * hand] - left);
            ROLLED for (uint row = bounds[0]; row < bounds[1]; row += ROW_WORDS) RUN_TASK(c, c->tables + row);
        }
        if (finished > 0) {
            order_memory();
            atomic_add(DONE(counters, hand), finished);
        } else if (is_open(counters, hand, ends) && gives_up(counters, &wait)) {
            note_gone(counters, wait.gone);
            return false;
        } else {
            spin();
        }
    }
    order_memory();
    return true;
}

DEVICE_FN void JOIN(KERNEL, _on_threads)(Context* c, uint entry, uint steps) {
    steps = steps_of_run(c, get_global_id(1), steps);
    const Counters counters = (Counters)(c->state + c->tables[entry]);
    uint ends[MOST_HANDS];
    for (uint hand = 0; hand < get_num_groups(0); ++hand) ends[hand] = 0;
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        ROLLED for (uint phase = 0; phase < c->tables[entry + 1]; ++phase) {
            if (!JOIN(KERNEL, _phase)(c, counters, c->tables + c->tables[entry + 2 + phase], ends)) return;
        }
    }
    note_gone(counters, atomic_inc(GONE(counters)));
}

#if !GENERAL
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void KERNEL(KERNEL_ARGUMENTS) {
    if (steps == 0) return;
    Context c = make_context(PASS_ARGUMENTS, 0);
    JOIN(KERNEL, _on_threads)(&c, entry, steps);
}
#endif
