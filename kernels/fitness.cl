// Some versions of Mesa's llvmpipe leave a kernel's loops after 65,535 turns in all, and report no error.
// The count is volatile, so that no compiler can work it out without the loop.
kernel void count_turns(volatile global ulong* made, uint turns) {
    *made = 0;
    for (uint i = 0; i < turns; ++i) *made += 1;
}
