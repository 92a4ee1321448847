package dev.gangway;

import java.nio.Buffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Packs the arguments of a call into one {@code long[]}, so that they cross in one JNI call and allocate nothing.
 *
 * <p>Eight words for the {@link Range} come first, and then four for each argument: a head, a value or an identity, a
 * start in bytes or an ordinal, and a length. The head has four bits each for the kind, the element type, the array's
 * own element type, the flags and the reduction operator plus one, and twelve for the attributes; its upper half holds
 * an array's identity hash code. An argument's array or direct buffer stands in a second array, at its index plus one.
 */
final class Call {
    static final int ARRAY = 5;
    static final int DIRECT = 6;
    static final int BUFFER = 7;
    static final int LOCAL = 8;

    static final int DATA = 0;
    static final int ENTER = 1;
    static final int EXIT = 2;
    static final int FORCE_EXIT = 3;
    static final int UPDATE = 4;
    static final int VIEW = 5;
    static final int CLOSE_REGION = 6;
    static final int IS_PRESENT = 7;

    private static final int INTEGER = 0;
    private static final int FLOAT = 1;
    private static final int DOUBLE = 2;
    private static final int BOOLEAN = 3;
    private static final int CONSTANT = 4;

    private static final int FIELD = 0xf;
    private static final int ELEMENT_SHIFT = 4;
    private static final int ARRAY_ELEMENT_SHIFT = 8;
    private static final int FLAGS_SHIFT = 12;
    private static final int OPERATOR_SHIFT = 16;
    private static final int ATTRIBUTES_SHIFT = 20;
    private static final int HASH_SHIFT = 32;

    private static final int ARGUMENT_WORDS = 4;
    private static final int REUSED_ARGUMENTS = 16;
    /** A thread's two arrays. They are of JDK classes, so that a longer-lived thread keeps none of ours alive. */
    private static final ThreadLocal<Object[]> REUSED = new ThreadLocal<>();

    private final int count;
    private final long[] words;
    private final Object[] objects;

    private Call(int count) {
        Object[] arrays = count <= REUSED_ARGUMENTS ? REUSED.get() : newArrays(count);
        if (arrays == null) {
            arrays = newArrays(REUSED_ARGUMENTS);
            REUSED.set(arrays);
        }
        // Mid-call, a log sink or an enum's initialiser may call Gangway again. An object marks the arrays as taken.
        if (((Object[]) arrays[1])[0] != null) {
            arrays = newArrays(count);
        }
        this.count = count;
        words = (long[]) arrays[0];
        objects = (Object[]) arrays[1];
        objects[0] = words;
    }

    private static Object[] newArrays(int count) {
        return new Object[] {new long[Range.WORDS + count * ARGUMENT_WORDS], new Object[count + 1]};
    }

    static void launch(long queue, long kernel, Range range, Object[] args) {
        Call call = new Call(args.length);
        try {
            range.writeTo(call.words);
            for (int i = 0; i < call.count; i++) {
                call.putArgument(i, args[i]);
            }
            call.identifyUnmapped();
            if (Blocking.onVirtualThread()) {
                call.launchElsewhere(queue, kernel);
            } else {
                Native.launch(queue, kernel, call.count, call.words, call.objects);
            }
        } finally {
            call.clear();
        }
    }

    private void launchElsewhere(long queue, long kernel) {
        Blocking.run(() -> Native.launch(queue, kernel, count, words, objects));
    }

    /** Makes the call with this {@code code} on the queue, region or device {@code target}. */
    static long withVars(int code, long target, Var... vars) {
        Call call = new Call(vars.length);
        try {
            for (int i = 0; i < call.count; i++) {
                call.putVar(i, Objects.requireNonNull(vars[i], "a Var is null"), code == DATA || code == ENTER);
            }
            call.identifyUnmapped();
            if (Blocking.onVirtualThread() && code != IS_PRESENT) {
                return Blocking.call(() -> Native.withVars(code, target, call.count, call.words, call.objects));
            }
            return Native.withVars(code, target, call.count, call.words, call.objects);
        } finally {
            call.clear();
        }
    }

    static void transfer(long queue, boolean write, long buffer, long offset, Var var) {
        Call call = new Call(1);
        try {
            call.putVar(0, var, false);
            call.identifyUnmapped();
            if (Blocking.onVirtualThread()) {
                Blocking.run(() -> Native.transfer(queue, write, buffer, offset, call.words, call.objects));
            } else {
                Native.transfer(queue, write, buffer, offset, call.words, call.objects);
            }
        } finally {
            call.clear();
        }
    }

    static long head(int kind, int element) {
        return kind | element << ELEMENT_SHIFT;
    }

    static long arrayHead(int element, int arrayElement) {
        return head(ARRAY, element) | arrayElement << ARRAY_ELEMENT_SHIFT;
    }

    static long flags(boolean swapped, boolean readOnly) {
        return ((swapped ? 1 : 0) | (readOnly ? 2 : 0)) << FLAGS_SHIFT;
    }

    static long withAttributes(long head, int attributes) {
        return head | (long) attributes << ATTRIBUTES_SHIFT;
    }

    static long withOperator(long head, int operator) {
        return head & ~(FIELD << OPERATOR_SHIFT) | (operator + 1) << OPERATOR_SHIFT;
    }

    static int attributes(long head) {
        return (int) head >>> ATTRIBUTES_SHIFT;
    }

    static int element(long head) {
        return (int) head >> ELEMENT_SHIFT & FIELD;
    }

    private void putArgument(int index, Object arg) {
        if (arg instanceof Var var) {
            putVar(index, var, false);
        } else if (arg instanceof Float value) {
            put(index, FLOAT, Float.floatToRawIntBits(value), 0, 0);
        } else if (arg instanceof Integer value) {
            put(index, head(INTEGER, Elements.INT), value, 0, 0);
        } else if (arg instanceof Enum<?> value) {
            put(index, CONSTANT, Enums.handle(value.getDeclaringClass()), value.ordinal(), 0);
        } else if (arg instanceof Long value) {
            put(index, head(INTEGER, Elements.LONG), value, 0, 0);
        } else if (arg instanceof Double value) {
            put(index, DOUBLE, Double.doubleToRawLongBits(value), 0, 0);
        } else if (arg instanceof Boolean value) {
            put(index, BOOLEAN, value ? 1 : 0, 0, 0);
        } else if (arg instanceof Short value) {
            put(index, head(INTEGER, Elements.SHORT), value, 0, 0);
        } else if (arg instanceof Character value) {
            put(index, head(INTEGER, Elements.SHORT), value, 0, 0);
        } else if (arg instanceof Byte value) {
            put(index, head(INTEGER, Elements.BYTE), value, 0, 0);
        } else {
            putVar(index, bare(index, arg), false);
        }
    }

    private static Var bare(int index, Object arg) {
        if (arg instanceof float[] array) {
            return Var.of(array);
        } else if (arg instanceof DeviceBuffer buffer) {
            return Var.of(buffer);
        } else if (arg instanceof int[] array) {
            return Var.of(array);
        } else if (arg instanceof double[] array) {
            return Var.of(array);
        } else if (arg instanceof long[] array) {
            return Var.of(array);
        } else if (arg instanceof short[] array) {
            return Var.of(array);
        } else if (arg instanceof byte[] array) {
            return Var.of(array);
        } else if (arg instanceof Buffer buffer) {
            return Var.of(buffer);
        } else if (arg == null) {
            throw new NullPointerException("argument " + (index + 1) + " is null");
        }
        throw new IllegalArgumentException("argument " + (index + 1) + " is a " + arg.getClass().getTypeName()
                + "; a kernel takes primitive numbers, booleans, enum constants, one-dimensional arrays of numbers,"
                + " Buffers, DeviceBuffers and Vars");
    }

    private void putVar(int index, Var var, boolean maps) {
        long identity = 0;
        long head = var.head;
        switch ((int) var.head & FIELD) {
            case ARRAY -> {
                identity = var.identity(maps);
                head |= (long) System.identityHashCode(var.data) << HASH_SHIFT;
            }
            case DIRECT -> Buffers.checkAccess((Buffer) var.data);
            case BUFFER -> identity = ((DeviceBuffer) var.data).handle();
            default -> { }
        }
        put(index, head, identity, var.start, var.length);
        objects[index + 1] = var.data;
    }

    private void put(int index, long head, long value, long start, long length) {
        int at = Range.WORDS + index * ARGUMENT_WORDS;
        words[at] = head;
        words[at + 1] = value;
        words[at + 2] = start;
        words[at + 3] = length;
    }

    /** Gives the arrays that have never been mapped negative identities, which hold for this call only. */
    private void identifyUnmapped() {
        Map<Object, Integer> seen = count > REUSED_ARGUMENTS ? new IdentityHashMap<>() : null;
        for (int i = 0; i < count; i++) {
            int at = Range.WORDS + i * ARGUMENT_WORDS;
            if ((words[at] & FIELD) != ARRAY) {
                continue;
            }
            // All uses of an array follow the first, even if another thread has just mapped it.
            int first = seen == null ? firstUse(i) : Objects.requireNonNullElse(seen.putIfAbsent(objects[i + 1], i), i);
            if (first != i) {
                words[at + 1] = words[Range.WORDS + first * ARGUMENT_WORDS + 1];
            } else if (words[at + 1] == 0) {
                words[at + 1] = -1 - i;
            }
        }
    }

    private int firstUse(int index) {
        int first = 0;
        while (objects[first + 1] != objects[index + 1]) {
            first++;
        }
        return first;
    }

    private void clear() {
        Arrays.fill(objects, 0, count + 1, null);
    }
}
