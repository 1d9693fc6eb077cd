// Draws synapse number i of a column, from nothing but the seed and those two numbers. The host includes this file too,
// and gets the same bits.

// A smooth distribution has knots at 32 places in each halving of the distance from either end.
enum { KNOTS_A_SIDE = 32 * 32 + 1, KNOTS = 2 * KNOTS_A_SIDE };

// Value `place` of the stream `key`, by SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number
// generators" (2014), with Stafford's constants.
DEVICE_FN ulong random_bits(ulong key, ulong place) {
    ulong x = key + (place + 1) * 0x9E3779B97F4A7C15ul;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ul;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBul;
    return x ^ (x >> 31);
}

typedef struct {
    ulong key;
    uint pool;     // the rows that it may draw
    uint own_row;  // which it passes over
    uint side;     // 0 if it may draw a row twice, or else the side of a square with room for all rows
} Draws;

DEVICE_FN Draws draws_of(uint seed, uint column, uint rows, uint own_row, uint side) {
    const Draws draws = {random_bits(random_bits(0, seed), column), rows - (own_row < rows ? 1 : 0), own_row, side};
    return draws;
}

// A Feistel network shuffles the square. Applied until it lands in the pool, it shuffles the pool.
DEVICE_FN uint shuffled(Draws draws, uint i) {
    const uint side = draws.side, rounds = side > 16 ? 6 : 16;
    uint left = i / side, right = i % side;
    do {
        for (uint round = 0; round < rounds; ++round) {
            const uint sum = left + (uint)((random_bits(~draws.key, right * 16 + round) >> 32) * side >> 32);
            left = right;
            right = sum >= side ? sum - side : sum;
        }
    } while (left * side + right >= draws.pool);
    return left * side + right;
}

DEVICE_FN uint drawn_row(Draws draws, uint i) {
    const uint place =
        draws.side > 0 ? shuffled(draws, i) : (uint)mul_hi(random_bits(draws.key, 2 * (ulong)i), (ulong)draws.pool);
    return place + (place >= draws.own_row ? 1 : 0);
}

DEVICE_FN uint weight_bits(Draws draws, uint i) { return (uint)random_bits(draws.key, 2 * (ulong)i + 1); }
DEVICE_FN uint delay_bits(Draws draws, uint i) { return (uint)(random_bits(draws.key, 2 * (ulong)i + 1) >> 32); }

// How many of the rising thresholds `bits` reaches.
DEVICE_FN uint thresholds_reached(global const uint* thresholds, uint count, uint bits) {
    if (count == 0) return 0;
    uint first = 0;
    for (; count > 1; count -= count / 2) first += thresholds[first + count / 2] <= bits ? count / 2 : 0;
    return first + (thresholds[first] <= bits ? 1 : 0);
}

typedef struct {
    uint index;
    float share;  // of the way to the next
} Knot;

DEVICE_FN Knot knot_of(uint bits) {
    const uint upper = bits >> 31, distance = 2 * (upper ? ~bits : bits) + 1, zeros = clz(distance);
    const uint digits = distance << zeros;
    const Knot knot = {upper * KNOTS_A_SIDE + (31 - zeros) * 32 + (digits >> 26 & 31),
                       (float)(digits >> 2 & 0xFFFFFF) * 0x1p-24f};
    return knot;
}

#define BETWEEN_KNOTS(first, next, share) ((first) + (share) * ((next) - (first)))
