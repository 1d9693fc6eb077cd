// A team does one task: one work-item with vector registers on a CPU, 32 work-items on a GPU. A pack is WIDTH
// consecutive values that a team holds in a `real`. All lanes of a team must reach these functions together.

#define WIDTH (LANES * VECTOR)

#if VECTOR == 1

#define load_pack(c, from) ((from)[(c)->lane])
#define store_pack(c, to, pack) ((to)[(c)->lane] = (pack))

#define places_in_pack(c) ((int)(c)->lane)

#if HAS_PTX
#define fetch_early(address) __asm__ __volatile__("prefetch.global.L1 [%0];" ::"l"(address))
#else
#define fetch_early(address) prefetch((global const uint*)(address), 1)
#endif

// Asks for `count` packs that will be needed soon.
DEVICE_FN void fetch_packs_early(const Context* c, global const scalar* from, uint count) {
    const uint line = 128 / sizeof(scalar);
    ROLLED for (uint i = c->lane * line; HAS_PTX && i < count * WIDTH; i += LANES * line) fetch_early(from + i);
}

// The first `count` values, and zeros after them. `count` may exceed WIDTH or be negative.
DEVICE_FN real load_some(const Context* c, global const scalar* from, int count) {
    return (int)c->lane < count ? from[c->lane] : 0;
}

DEVICE_FN void store_some(const Context* c, global scalar* to, real pack, int count) {
    if ((int)c->lane < count) to[c->lane] = pack;
}

#else  // the same for one work-item with vectors, and what exchanges.cl has for lanes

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

#define fetch_packs_early(c, from, count)  // a CPU notices such streams itself

#define PLACES_4 0, 1, 2, 3
#define PLACES_8 PLACES_4, 4, 5, 6, 7
#define PLACES_16 PLACES_8, 8, 9, 10, 11, 12, 13, 14, 15
#define PLACES ((mask)(JOIN(PLACES_, VECTOR)))
#define places_in_pack(c) PLACES

DEVICE_FN real load_some(const Context* c, global const scalar* from, int count) {
    if (count >= WIDTH) return load_pack(c, from);
#if defined(__AVX512F__) && VECTOR == 16
    return __builtin_ia32_loadups512_mask((const float*)(size_t)from, (real)0, (1u << max(count, 0)) - 1);
#elif defined(__AVX__) && VECTOR == 8
    return __builtin_ia32_maskloadps256((const void*)(size_t)from, PLACES < count);
#elif defined(__AVX__) && FLOAT64
    return __builtin_ia32_maskloadpd256((const void*)(size_t)from, PLACES < (whole)count);
#else
    real pack = 0;
    ROLLED for (int i = 0; i < count; ++i) pack = where(PLACES == (whole)i, from[i], pack);
    return pack;
#endif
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
#if defined(__AVX__) && FLOAT64
    return __builtin_ia32_movmskpd256(as_double4(set));
#elif defined(__AVX__) && VECTOR == 8
    return __builtin_ia32_movmskps256(as_float8(set));
#elif defined(__AVX__) && VECTOR == 16
    return __builtin_ia32_movmskps256(as_float8(set.lo)) | __builtin_ia32_movmskps256(as_float8(set.hi)) << 8;
#else
    const mask bits = set & ((mask)1 << PLACES);
    return FOLD(bits, |);
#endif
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

DEVICE_FN mask first_of_pack(const Context* c, int count) { return places_in_pack(c) < (whole)count; }

// A watch starts at 0 and turns NaN once it has seen a value that is not finite.
DEVICE_FN real watched(real watch, real pack) { return fma(pack, (real)0, watch); }

DEVICE_FN bool is_tripped(real watch) {
#if VECTOR == 1
    return watch != 0;
#else
    return FOLD(watch, +) != 0;
#endif
}
