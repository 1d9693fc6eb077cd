// Runs a loop of the model, phase by phase and step by step. The generator supplies RUN_TASK, which picks the form.
// A work-group has either a whole loop to itself or a share of each phase; then the phases are separate launches, or
// with RESIDENT meet at a grid barrier.
// The entry lists each group's agenda: its number of phases, the first row of each and the end of the last, and if
// HELD names a form of neurons, for each team the row and the phase of a tile that stays in its registers.

kernel __attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) void KERNEL(KERNEL_ARGUMENTS) {
    local uint exchange[LANES];
    if (steps == 0) return;
    Context c = make_context(PASS_ARGUMENTS, exchange);
    steps = own_steps(&c, tables, steps);
    if (steps == 0) return;
    global const uint* agenda = c.tables + c.tables[entry + get_group_id(0)];
    const uint phases = agenda[0];
    const uint team = TEAMS == 1 ? 0 : get_local_id(0) / LANES;
#ifdef HELD
    const uint held_row = agenda[phases + 2 + 2 * team], held_phase = agenda[phases + 3 + 2 * team];
    HELD(Tile) held;
    if (held_row != NOWHERE) HELD(begin)(&c, c.tables + held_row, &held);
#endif
#if RESIDENT
    GridBarrier grid = open_grid_barrier(&c);
#endif
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        ROLLED for (uint phase = 0; phase < phases; ++phase) {
            // Held tiles start from the first team, and other tasks from the last.
            const uint first = agenda[1 + phase] + (TEAMS - 1 - team) * ROW_WORDS, end = agenda[2 + phase];
#ifdef HELD
            if (phase == held_phase) HELD(step)(&c, &held);
#endif
            ROLLED for (uint row = first; row < end; row += TEAMS * ROW_WORDS) RUN_TASK(&c, c.tables + row);
#if RESIDENT
            wait_for_grid(&c, &grid);
#elif LANES > 1
            barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        }
    }
#ifdef HELD
    if (held_row != NOWHERE) HELD(end)(&c, &held);
#endif
}
