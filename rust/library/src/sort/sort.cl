// As mod.rs. A group works on one chunk.

#define DIGITS 256
#define DIGIT(i) ((uchar)(key_of(source[i], keys) >> shift))
#define CHUNK const long first = INDEX * chunk, end = min(length, first + chunk);
#if GROUP_X == 1
#define ADD_ONE(counter) (counter)++
#else
#define ADD_ONE(counter) atomic_inc(&(counter))
#endif

#define COUNT \
    CHUNK \
    __local uint seen[DIGITS]; \
    TOGETHER(digit, 0, DIGITS) seen[digit] = 0; \
    MEET; \
    TOGETHER(i, first, end) ADD_ONE(seen[DIGIT(i)]); \
    MEET; \
    TOGETHER(digit, 0, DIGITS) counts[INDEX * DIGITS + digit] = seen[digit];

void find_places(__local long* room, __local long* places, __global const long* counts, long chunks) {
    long next = 0;
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP_X) {
        long earlier = 0, all = 0, total;
        for (long other = 0; other < chunks; other++) {
            earlier = other == INDEX ? all : earlier;
            all += counts[other * DIGITS + digit];
        }
        places[digit] = next + group_prefix(room, SUM, all, &total) + earlier;
        next += total;
    }
}

// How many work-items before this one have its digit, and how many in all. One without an element has DIGITS.
int2 rank(__local const ushort* digits, ushort own) {
    int2 counts = 0;
    for (uint other = 0; other < GROUP_X; other++) {
        const int is_same = digits[other] == own;
        counts += (int2)(other < ITEM ? is_same : 0, is_same);
    }
    return counts;
}

#define SPREAD \
    CHUNK \
    __local long room[GROUP_X], places[DIGITS]; \
    __local ushort digits[GROUP_X]; \
    find_places(room, places, counts, chunks); \
    for (long start = first; start < end; start += GROUP_X) { \
        const long i = start + ITEM; \
        const ushort digit = digits[ITEM] = i < end ? DIGIT(i) : DIGITS; \
        MEET; \
        const int2 same = rank(digits, digit); \
        const long place = i < end ? places[digit] + same.x : 0; \
        MEET; \
        if (i < end) { \
            target[place] = source[i]; \
            for (int word = 0; word < words; word++) moved[place * words + word] = values[i * words + word]; \
            if (same.x == same.y - 1) places[digit] = place + 1; \
        } \
    }
