// A team does one task: one work-item with vector registers on a CPU, 32 work-items on a GPU. A pack is WIDTH
// consecutive values that a team holds in a `real`. All lanes of a team must reach these functions together.

#define WIDTH (LANES * VECTOR)

#if VECTOR == 1

#define load_pack(c, from) ((from)[(c)->lane])
#define store_pack(c, to, pack) ((to)[(c)->lane] = (pack))

DEVICE_FN mask first_of_pack(const Context* c, int count) { return (int)c->lane < count; }

// The first `count` values, and zeros after them. `count` may exceed WIDTH or be negative.
DEVICE_FN real load_some(const Context* c, global const scalar* from, int count) {
    return (int)c->lane < count ? from[c->lane] : 0;
}

DEVICE_FN void store_some(const Context* c, global scalar* to, real pack, int count) {
    if ((int)c->lane < count) to[c->lane] = pack;
}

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
// Without PTX a work-group is a single team, so its barrier serves.
#define team_sync() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

DEVICE_FN uint word_of_lane(const Context* c, uint word, uint lane) {
    c->exchange[c->lane] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint found = c->exchange[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return found;
}

DEVICE_FN uint bits_of(const Context* c, mask set) {
    c->exchange[c->lane] = set ? 1u << c->lane : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint bits = 0;
    for (uint lane = 0; lane < LANES; ++lane) bits |= c->exchange[lane];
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

#else  // the same for one work-item with vectors

#define load_pack(c, from) JOIN(vload, VECTOR)(0, from)
#define store_pack(c, to, pack) JOIN(vstore, VECTOR)(pack, 0, to)
#define team_sync()
#define word_of_lane(c, word, lane) (word)
#define scalar_of_lane(c, value, lane) (value)

#define FOLD_2(v, op) ((v).x op (v).y)
#define FOLD_4(v, op) FOLD_2((v).lo op (v).hi, op)
#define FOLD_8(v, op) FOLD_4((v).lo op (v).hi, op)
#define FOLD_16(v, op) FOLD_8((v).lo op (v).hi, op)
#define FOLD JOIN(FOLD_, VECTOR)
#if defined(__x86_64__) || defined(__aarch64__)
#define fetch_early(address) __builtin_prefetch((const void*)(size_t)(address))  // PoCL's prefetch does nothing
#else
#define fetch_early(address) prefetch((global const uint*)(address), 1)
#endif

#define PLACES_4 0, 1, 2, 3
#define PLACES_8 PLACES_4, 4, 5, 6, 7
#define PLACES_16 PLACES_8, 8, 9, 10, 11, 12, 13, 14, 15
#define PLACES ((mask)(JOIN(PLACES_, VECTOR)))

DEVICE_FN mask first_of_pack(const Context* c, int count) { return PLACES < (whole)count; }

DEVICE_FN real load_some(const Context* c, global const scalar* from, int count) {
    if (count >= WIDTH) return load_pack(c, from);
    real pack = 0;
    ROLLED for (int i = 0; i < count; ++i) pack = where(PLACES == (whole)i, from[i], pack);
    return pack;
}

DEVICE_FN void store_some(const Context* c, global scalar* to, real pack, int count) {
    if (count >= WIDTH) {
        store_pack(c, to, pack);
        return;
    }
    scalar values[WIDTH];
    store_pack(c, values, pack);
    ROLLED for (int i = 0; i < count; ++i) to[i] = values[i];
}

DEVICE_FN uint bits_of(const Context* c, mask set) {
    const mask bits = set & ((mask)1 << PLACES);
    return FOLD(bits, |);
}

DEVICE_FN scalar pack_element(const Context* c, real pack, uint index) {
    scalar values[WIDTH];
    store_pack(c, values, pack);
    return values[index];
}

DEVICE_FN scalar pack_sum(const Context* c, real pack) { return FOLD(pack, +); }

DEVICE_FN void store_pack_sums(const Context* c, const real* packs, const uint size, global scalar* to, uint count) {
    UNROLLED for (uint i = 0; i < 64; ++i) {
        if (i >= size) break;
        if (i < count) to[i] = pack_sum(c, packs[i]);
    }
}

#endif

// Removes the lowest bit that is set, and returns its place.
DEVICE_FN uint take_bit(uint* bits) {
    const uint lowest = *bits & -*bits;
    *bits ^= lowest;
    return 31 - clz(lowest);
}

// A watch starts at 0 and turns NaN once it has seen a value that is not finite.
DEVICE_FN real watched(real watch, real pack) { return fma(pack, (real)0, watch); }

DEVICE_FN bool is_tripped(real watch) {
#if VECTOR == 1
    return watch != 0;
#else
    return FOLD(watch, +) != 0;
#endif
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
