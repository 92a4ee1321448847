// For a body in which a whole group works on one index: a row, or a chunk of an array. On a CPU that is one work-item.
// The text before this one defines VALUE with its LEAST and MOST, and INTEGER if it is one.
//
// TILE cpu group=1x1 share=1x1 together
// TILE gpu group=128x1 share=1x1 local=12288 together
// TILE gpu group=8x1 share=1x1 local=4096 together
// TILE gpu group=1x1 share=1x1 local=4096 together

#define ITEM ((uint)get_local_id(0))
#define INDEX ((long)get_group_id(0))
// The work-items take turns, so that neighbours touch neighbouring elements.
#define TOGETHER(i, first, end) for (long i = (first) + ITEM; i < (end); i += GROUP_X)
#if GROUP_X == 1
#define MEET
#else
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// In the order of Reduction.
enum { SUM, PRODUCT, MIN, MAX, BIT_AND, BIT_OR, BIT_XOR, AND, OR };

VALUE identity(int op) {
    return op == PRODUCT || op == AND ? 1 : op == MIN ? MOST : op == MAX ? LEAST : op == BIT_AND ? -1 : 0;
}

VALUE combine(int op, VALUE a, VALUE b) {
    switch (op) {
#ifdef INTEGER
    case SUM: return (VALUE)((ulong)a + (ulong)b);
    case PRODUCT: return (VALUE)((ulong)a * (ulong)b);
    case MIN: return min(a, b);
    case MAX: return max(a, b);
    case BIT_AND: return a & b;
    case BIT_OR: return a | b;
    case BIT_XOR: return a ^ b;
#else
    case SUM: return a + b;
    case PRODUCT: return a * b;
    case MIN: return fmin(a, b);
    case MAX: return fmax(a, b);
#endif
    case AND: return a != 0 && b != 0;
    default: return a != 0 || b != 0;
    }
}

// The values of the work-items before this one, combined; and in `total`, those of all.
VALUE group_prefix(__local VALUE* room, int op, VALUE own, VALUE* total) {
#if GROUP_X == 1
    *total = own;
    return identity(op);
#else
    for (uint distance = 1; distance < GROUP_X; distance *= 2) {
        room[ITEM] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        own = ITEM >= distance ? combine(op, room[ITEM - distance], own) : own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    room[ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    const VALUE before = ITEM > 0 ? room[ITEM - 1] : identity(op);
    *total = room[GROUP_X - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
#endif
}

VALUE group_total(__local VALUE* room, int op, VALUE own) {
    VALUE total;
    group_prefix(room, op, own, &total);
    return total;
}
