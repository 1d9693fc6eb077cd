// The kernels of `nefsim devices --measure`. The buffer holds zeros, so no sum is ever stored; the compiler cannot know.

kernel void do_nothing(global uint* data) {}

// For GPUs: neighbouring work-items read neighbouring values, with four loads in flight each.
kernel void read_interleaved(global uint4* data) {
    const size_t width = get_local_size(0);
    global uint4* mine = data + get_group_id(0) * width * 4 + get_local_id(0);
    const uint4 sum = mine[0] | mine[width] | mine[2 * width] | mine[3 * width];
    if ((sum.x | sum.y | sum.z | sum.w) != 0) mine[0] = sum;
}

// For CPUs: each work-item reads four runs of `length` cache lines side by side, which keeps the prefetchers busy.
kernel void read_runs(global uint16* data, uint length) {
    global uint16* mine = data + get_global_id(0) * length * 4;
    uint16 sum = 0;
    for (size_t i = 0; i < length; ++i) sum |= mine[i] | mine[i + length] | mine[i + 2 * length] | mine[i + 3 * length];
    if (any(sum != 0)) mine[0] = sum;
}
