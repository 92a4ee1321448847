// As mod.rs. A group works on one chunk.

#define PASSES(i) (((ulong)key_of(values[i], keys) - (ulong)test.x <= (ulong)test.y) != (test.z != 0))
#define CHUNK \
    __local int room[GROUP_X]; \
    const long first = INDEX * chunk, end = min(length, first + chunk); \
    int count = 0;

#define COUNT \
    CHUNK \
    TOGETHER(i, first, end) count += PASSES(i); \
    count = group_total(room, SUM, count); \
    if (ITEM == 0) counts[INDEX] = count;

#define WRITE \
    CHUNK \
    TOGETHER(i, 0, INDEX) count += counts[i]; \
    count = group_total(room, SUM, count); \
    for (long start = first; start < end; start += GROUP_X) { \
        const long i = start + ITEM; \
        const int passes = i < end && PASSES(i); \
        int total; \
        const int place = count + group_prefix(room, SUM, passes, &total); \
        if (passes) indices[place] = i; \
        count += total; \
    }
