// The key of a number's bits, as in keys.rs. BITS is uint or ulong.
BITS key_of(BITS bits, long4 keys) {
    const BITS all = ~(BITS)0, sign = ~(all >> 1), flips = (bits & sign ? (BITS)keys.x : 0) | sign;
    return ((bits & ~sign) > (BITS)keys.y ? all : bits ^ flips) ^ (BITS)keys.z;
}
