// Runs a loop of the model, phase by phase and step by step. The generator supplies RUN_TASK, which picks the form.
// A work-group has either a whole loop to itself or a share of each phase; then the phases are separate launches, or
// with RESIDENT meet at a grid barrier.
// A team can hold one task of each form in EACH_HELD in its registers, and then reads no table from step to step.
// The entry lists each group's agenda: its number of phases, the first row of each and the end of the last, and for
// each held form and team a row and its phase.
// With MEETS_HOST and some `patience`, the entry's second word leads to each phase's meeting, or to NOWHERE.

#undef CLOSES_SUMS
#undef CLOSE_SUMS
#define CLOSES_SUMS (TEAMS > 1 && !HAS_PTX)
#if CLOSES_SUMS
#define CLOSE_SUMS add_up_lanes(&c, open_sums.to, open_sums.count), open_sums.count = 0;
#else
#define CLOSE_SUMS
#endif

#define BEGIN_HELD(slot, form)                                                       \
    global const uint* held##form = agenda + phases + 2 + 2 * (slot * TEAMS + team); \
    const uint phase##form = held##form[1];                                          \
    Held##form task##form;                                                           \
    if (phase##form != NOWHERE) begin##form(&c, c.tables + held##form[0], &task##form);
#define STEP_HELD(slot, form)                                                        \
    if (phase == phase##form) step_held##form(&c, &task##form);                      \
    CLOSE_SUMS
#define END_HELD(slot, form)                                                         \
    if (phase##form != NOWHERE) end##form(&c, &task##form);

kernel __attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) void KERNEL(KERNEL_ARGUMENTS
#if MEETS_HOST
    , Desk desk, uint patience) {
    local uint is_late;
    uint meetings = 0;
    bool is_met = true;
#else
) {
    const bool is_met = true;
#endif
    local scalar exchange[TEAMS * SUMS * SUM_STRIDE] __attribute__((aligned(32)));
    if (steps == 0) return;
    const uint team = TEAMS == 1 ? 0 : get_local_id(0) / LANES;
    Context c = make_context(PASS_ARGUMENTS, exchange + team * SUMS * SUM_STRIDE);
    steps = steps_of_run(&c, get_global_id(1), steps);
    if (steps == 0) return;
    global const uint* agenda = c.tables + c.tables[entry + get_group_id(0)];
    const uint phases = agenda[0];
#if CLOSES_SUMS
    OpenSums open_sums = {0, 0};
    c.open_sums = &open_sums;
#endif
    EACH_HELD(BEGIN_HELD)
#if RESIDENT
    // A launch of one phase of one step ends where it would wait, so it serves where the barrier has timed out.
    GridBarrier grid = open_grid_barrier(&c, phases > 1 || steps > 1);
#endif
    ROLLED for (uint done = 0; done < steps && is_met; ++done, advance(&c, 1)) {
        ROLLED for (uint phase = 0; phase < phases; ++phase) {
#if MEETS_HOST
            const uint meeting = patience > 0 ? c.tables[c.tables[entry + 1] + phase] : NOWHERE;
            if (meeting != NOWHERE) is_met = meet_host(&c, desk, c.tables + meeting, ++meetings, patience, &is_late);
            if (!is_met) break;
#endif
            // Held tasks start from the first team, and the others from the last.
            const uint first = agenda[1 + phase], end = agenda[2 + phase], own = (TEAMS - 1 - team) * ROW_WORDS;
            EACH_HELD(STEP_HELD)
#if defined(RUN_TASK) && CLOSES_SUMS
            ROLLED for (uint row = first; row < end; row += TEAMS * ROW_WORDS) {
                if (row + own < end) RUN_TASK(&c, c.tables + row + own);
                CLOSE_SUMS
            }
#elif defined(RUN_TASK)
            ROLLED for (uint row = first + own; row < end; row += TEAMS * ROW_WORDS) RUN_TASK(&c, c.tables + row);
#endif
#if RESIDENT
            wait_for_grid(&c, &grid);
#elif LANES > 1
            barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        }
    }
    EACH_HELD(END_HELD)
#if MEETS_HOST
    if (patience > 0) leave_host(desk, meetings, is_met);
#endif
}
