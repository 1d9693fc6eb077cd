// A GPU adds spikes up in whole numbers, so that their order cannot matter.
#if LANES > 1
typedef volatile global long* Sums;

#if HAS_PTX
DEVICE_FN void add_to_sum(Sums sum, long amount) {
    __asm__ __volatile__("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(sum), "l"(amount));
}
#elif defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
DEVICE_FN void add_to_sum(Sums sum, long amount) { atom_add(sum, amount); }
#else
DEVICE_FN void add_to_sum(Sums sum, long amount) {
    const uint low = amount, before = atomic_add((volatile global uint*)sum, low);
    atomic_add((volatile global uint*)sum + 1, (uint)(amount >> 32) + (before + low < before ? 1 : 0));
}
#endif

DEVICE_FN Sums sums_of(const Context* c, Inlet inlet) {
    return (Sums)(c->state + inlet.ring.state) + (size_t)((c->step - inlet.lag) % inlet.ring.slots) * inlet.ring.stride;
}

// These are two steps, so that other loads can start in between. `packs` is a constant.
DEVICE_FN void load_sums(const Context* c, Sums sums, int count, const uint packs, long* found) {
    FOR_EACH_LOAD(p, packs) found[p] = (int)(p * WIDTH + c->lane) < count ? sums[p * WIDTH + c->lane] : 0;
}

DEVICE_FN void take_sums(const Context* c, Sums sums, scalar unit, const uint packs, const long* found, real* values) {
    FOR_EACH_LOAD(p, packs) {
        if (found[p] != 0) sums[p * WIDTH + c->lane] = 0;
        values[p] += (scalar)found[p] * unit;
    }
}

#define digit_worth(digit) ldexp(SCALAR(1), LOWEST_BIT + (int)(digit) * DIGIT_BITS)

// Returns false if the amount is too large. Each digit has room for 2^23 amounts.
DEVICE_FN bool add_to_wide_sum(Sums digits, scalar amount) {
    if (!(fabs(amount) < digit_worth(DIGITS))) return false;
    UNROLLED for (int digit = DIGITS - 1; digit >= 0; --digit) {
        const scalar count = trunc(amount * ldexp(SCALAR(1), -LOWEST_BIT - digit * DIGIT_BITS));
        if (count != 0) add_to_sum(digits + digit, (long)count);
        amount -= count * digit_worth(digit);
    }
    return true;
}

DEVICE_FN scalar take_wide_sum(Sums digits) {
    long found[DIGITS];
    UNROLLED for (int digit = 0; digit < DIGITS; ++digit) found[digit] = digits[digit];
    scalar sum = 0;
    UNROLLED for (int digit = 0; digit < DIGITS; ++digit) {
        if (found[digit] != 0) digits[digit] = 0;
        sum += (scalar)found[digit] * digit_worth(digit);
    }
    return sum;
}
#endif
