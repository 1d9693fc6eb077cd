// How the lanes of a team hand one another values: by shuffles, or else through local memory at their work-group's
// barrier. A task that does the latter needs the group to itself (`Price::exchanges`), unless it only stores sums.
#if LANES > 1

#if HAS_PTX
#define team_sync() __asm__ __volatile__("bar.warp.sync 0xffffffff;" ::: "memory")

DEVICE_FN uint word_of_lane(const Context* c, uint word, uint lane) {
    uint found;
    __asm__ __volatile__("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(found) : "r"(word), "r"(lane));
    return found;
}

// Bit i is set if value i is.
DEVICE_FN uint bits_of(const Context* c, mask set) {
    uint bits;
    __asm__ __volatile__("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(bits)
                 : "r"(set));
    return bits;
}
#else
#define team_sync() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

DEVICE_FN uint word_of_lane(const Context* c, uint word, uint lane) {
    local uint* words = (local uint*)c->exchange;
    words[c->lane] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint found = words[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return found;
}

DEVICE_FN uint bits_of(const Context* c, mask set) {
    local uint* words = (local uint*)c->exchange;
    words[c->lane] = set ? 1u << c->lane : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint bits = 0;
    for (uint lane = 0; lane < LANES; ++lane) bits |= words[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return bits;
}
#endif

DEVICE_FN scalar scalar_of_lane(const Context* c, scalar value, uint lane) {
#if FLOAT64
    const uint2 words = as_uint2(value);
    return as_double((uint2)(word_of_lane(c, words.x, lane), word_of_lane(c, words.y, lane)));
#else
    return as_float(word_of_lane(c, as_uint(value), lane));
#endif
}

DEVICE_FN scalar pack_element(const Context* c, real pack, uint index) { return scalar_of_lane(c, pack, index); }

// Every lane gets the sum.
DEVICE_FN scalar pack_sum(const Context* c, real pack) {
    UNROLLED for (uint gap = LANES / 2; gap > 0; gap /= 2) pack += scalar_of_lane(c, pack, c->lane ^ gap);
    return pack;
}

#if HAS_PTX && GENERAL
DEVICE_FN void store_pack_sums(const Context* c, const real* packs, uint size, global scalar* to, uint count) {
    ROLLED for (uint i = 0; i < count; ++i) {
        const scalar sum = pack_sum(c, packs[i]);  // adds the same pairs as halving does
        if (c->lane == 0) to[i] = sum;
    }
}
#elif HAS_PTX
// Lanes that are `gap` apart each keep one half of 2 * `kept` sums, and add their partner's. Both are constants.
DEVICE_FN void halve_sums(const Context* c, real* sums, const uint kept, const uint gap) {
    const bool upper = c->lane & gap;
    UNROLLED for (uint i = 0; i < LANES / 2; ++i) {
        if (i < kept) {
            const real low = sums[i], high = sums[i + kept];
            sums[i] = (upper ? high : low) + scalar_of_lane(c, upper ? low : high, c->lane ^ gap);
        }
    }
    if (kept == 0) sums[0] += scalar_of_lane(c, sums[0], c->lane ^ gap);
}

// Writes the sums of the first `count` of `size` packs, a constant up to 64. By halving, 32 sums take 31 exchanges.
DEVICE_FN void store_pack_sums(const Context* c, const real* packs, const uint size, global scalar* to, uint count) {
    const uint batch = size > 16 ? 32 : size > 8 ? 16 : size > 4 ? 8 : size > 2 ? 4 : size;
    UNROLLED for (uint first = 0; first < 64; first += LANES) {
        if (first < size) {
            real sums[LANES];
            UNROLLED for (uint i = 0; i < LANES; ++i) sums[i] = first + i < size ? packs[first + i] : 0;
            halve_sums(c, sums, batch / 2, 16);
            halve_sums(c, sums, batch / 4, 8);
            halve_sums(c, sums, batch / 8, 4);
            halve_sums(c, sums, batch / 16, 2);
            halve_sums(c, sums, batch / 32, 1);
            const uint index = first + c->lane / (LANES / batch);
            if (c->lane % (LANES / batch) == 0 && index < count) to[index] = sums[0];
        }
    }
}
#else
DEVICE_FN void add_up_lanes(const Context* c, global scalar* to, uint count) {
    typedef JOIN(SCALAR_TYPE, 4) Quad;
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint i = c->lane; i < count; i += LANES) {
        local const Quad* quads = (local const Quad*)(c->exchange + i * SUM_STRIDE);
        Quad sum = quads[0];
        UNROLLED for (uint q = 1; q < LANES / 4; ++q) sum += quads[q];
        to[i] = (sum.x + sum.y) + (sum.z + sum.w);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Teams with different tasks cannot meet at a barrier within them. So this must end a task's step, and where a group
// has several teams its driver adds the lanes up.
DEVICE_FN void store_pack_sums(const Context* c, const real* packs, const uint size, global scalar* to, uint count) {
    UNROLLED for (uint i = 0; i < 64; ++i) {
        if (i < size) c->exchange[i * SUM_STRIDE + c->lane] = packs[i];
    }
    if (c->open_sums) {
        *c->open_sums = (OpenSums){to, count};
    } else {
        add_up_lanes(c, to, count);
    }
}
#endif

#endif

// Bit i is set if value i is not 0, for up to 32 of `count` values.
DEVICE_FN uint bits_of_nonzero(const Context* c, global const scalar* values, int count) {
    uint bits = 0;
#if LANES > 1 && !HAS_PTX
    for (int i = 0; i < min(count, 32); ++i) bits |= (uint)(values[i] != 0) << i;
#else
    if (count >= 32) {
        UNROLLED for (int i = 0; i < 32; i += WIDTH) bits |= bits_of(c, load_pack(c, values + i) != 0) << i;
    } else {
        ROLLED for (int i = 0; i < count; i += WIDTH) bits |= bits_of(c, load_some(c, values + i, count - i) != 0) << i;
    }
#endif
    return bits;
}

// Removes the lowest bit that is set, and returns its place.
DEVICE_FN uint take_bit(uint* bits) {
    const uint lowest = *bits & -*bits;
    *bits ^= lowest;
    return 31 - clz(lowest);
}

// Where paths with and without barriers meet, PoCL copies the code that follows for each way in, and then takes all
// lanes to come the way of the first. So lanes that have parted must meet again at a barrier of their task's own,
// which the empty statement keeps from being merged with another task's.
DEVICE_FN void end_task() {
#if LANES > 1 && (defined(__x86_64__) || defined(__aarch64__))
    barrier(CLK_LOCAL_MEM_FENCE);
    __asm__ __volatile__("");
#endif
}
