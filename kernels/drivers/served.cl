// Runs, on one thread of a CPU, the part of a step between two calls of the host. The entry is its first row and the
// end of its last. A launch costs more than such a part, so the kernel can linger and take further parts as orders.
// It leaves after a short wait, so it never needs the host to be running. The generator supplies RUN_TASK.

// The entry of the next order, or NOWHERE.
DEVICE_FN uint JOIN(KERNEL, _order)(Context* c, Counters mailbox) {
    uint turn;
    for (uint polls = 0; (turn = mailbox[MAILBOX_TURN]) == WAITING; ++polls) {
        if (polls >= mailbox[MAILBOX_PATIENCE]) atomic_cmpxchg(mailbox + MAILBOX_TURN, WAITING, NOBODY);
        spin();
    }
    if (turn == NOBODY) return NOWHERE;
    order_memory();
    c->step += mailbox[MAILBOX_STEP] - (uint)c->step;
    c->block_step = mailbox[MAILBOX_BLOCK_STEP];
    return turn - ORDER;
}

DEVICE_FN void JOIN(KERNEL, _served)(Context* c, uint entry, uint steps) {
    if (steps_of_run(c, get_global_id(1), 1) == 0) return;
    const Counters mailbox = (Counters)(c->state + (steps == LINGER ? entry : 0));
    while (steps != LINGER || (entry = JOIN(KERNEL, _order)(c, mailbox)) != NOWHERE) {
        ROLLED for (uint row = c->tables[entry]; row < c->tables[entry + 1]; row += ROW_WORDS)
            RUN_TASK(c, c->tables + row);
        if (steps != LINGER) return;
        order_memory();
        mailbox[MAILBOX_TURN] = WAITING;
    }
}

#if !GENERAL
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void KERNEL(KERNEL_ARGUMENTS) {
    if (steps == 0) return;
    Context c = make_context(PASS_ARGUMENTS, 0);
    JOIN(KERNEL, _served)(&c, entry, steps);
}
#endif
