// Packs whose values do not lie side by side in memory. A team's lanes, or a vector's elements, each go their own way.

#if VECTOR == 1
#define FOR_EACH_PLACE(c, i) for (uint i = (c)->lane, once = 1; once; once = 0)
#define own_value(pack, i) (pack)
#else
#define FOR_EACH_PLACE(c, i) ROLLED for (uint i = 0; i < VECTOR; ++i)
#define own_value(pack, i) ((scalar*)&(pack))[i]
#endif

// Where the values of a pack lie. One whose offset is NOWHERE is 0.
typedef struct {
    mask places, is_there;
    whole first;  // if they lie side by side, or else negative
} Scattered;

// `size` values may be read.
DEVICE_FN Scattered scattered(const Context* c, global const uint* offsets, uint size) {
#if VECTOR == 1
    const mask places = offsets[c->lane];
    return (Scattered){places == NOWHERE ? 0 : places, places != NOWHERE, -1};
#else
    const mask places = JOIN(convert_, JOIN(WHOLE_TYPE, VECTOR))(load_pack(c, offsets)), is_there = places != NOWHERE;
    const uint bits = bits_of(c, is_there), last = 31 - clz(bits | 1);
    const whole first = (whole)offsets[last] - (whole)last;
    const bool is_run = first + WIDTH <= (whole)size && (bits & bits_of(c, places != first + PLACES)) == 0;
    return (Scattered){places & is_there, is_there, is_run ? first : -1};
#endif
}

DEVICE_FN real load_scattered(const Context* c, global const scalar* from, Scattered at) {
#if VECTOR == 1
    const real pack = from[at.places];
#else
    real pack;
    if (at.first >= 0) {
        pack = load_pack(c, from + at.first);
    } else {
        UNROLLED for (uint i = 0; i < VECTOR; ++i) pack[i] = from[at.places[i]];
    }
#endif
    return where(at.is_there, pack, 0);
}

DEVICE_FN void store_scattered(const Context* c, global scalar* to, real pack, global const uint* offsets) {
    FOR_EACH_PLACE(c, i) {
        if (offsets[i] != NOWHERE) to[offsets[i]] = own_value(pack, i);
    }
}

DEVICE_FN void store_strided(const Context* c, global scalar* to, real pack, int count, uint stride) {
    FOR_EACH_PLACE(c, i) {
        if ((int)i < count) to[i * stride] = own_value(pack, i);
    }
}
