package dev.gangway;

import dev.gangway.Shared.ArgumentKind;
import dev.gangway.Shared.ArgumentWords;
import dev.gangway.Shared.Element;
import dev.gangway.Shared.Head;
import dev.gangway.Shared.RangeWords;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Packs the arguments of a call into one {@code long[]}, so that they cross in one JNI call and allocate nothing.
 * {@code layout.rs} of the bridge says where each goes. Closing it lets the thread's next call use its arrays.
 */
final class Call implements AutoCloseable {
    private static final int REUSED_ARGUMENTS = 16;
    /** A thread's two arrays. They are of JDK classes, so that a longer-lived thread keeps none of ours alive. */
    private static final ThreadLocal<Object[]> REUSED = new ThreadLocal<>();

    final int count;
    final long[] words;
    final Object[] objects;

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
        return new Object[] {new long[at(count)], new Object[count + 1]};
    }

    static void launch(long queue, long kernel, Range range, Object[] args) {
        try (Call call = new Call(args.length)) {
            range.writeTo(call.words);
            for (int i = 0; i < call.count; i++) {
                call.putArgument(i, args[i]);
            }
            call.identifyUnmapped();
            Native.launch(queue, kernel, call);
        }
    }

    /** Arguments as a launch would take them, and numbers of any class. */
    static Call ofArguments(Object... args) {
        Call call = new Call(args.length);
        try {
            for (int i = 0; i < call.count; i++) {
                call.putArgument(i, args[i] instanceof Number number ? plain(number) : args[i]);
            }
            call.identifyUnmapped();
            return call;
        } catch (RuntimeException | Error e) {
            call.close();
            throw e;
        }
    }

    private static Object plain(Number value) {
        if (value instanceof Float || value instanceof Double || value instanceof Long) {
            return value;
        }
        // Any other class of number may hold a whole one that a double cannot.
        return value.longValue() == value.doubleValue() ? (Object) value.longValue() : (Object) value.doubleValue();
    }

    /** The variables of an operation that maps nothing beyond its own end. */
    static Call of(Var... vars) {
        return of(vars, false);
    }

    /** The variables of an operation that leaves them mapped, so that their arrays need lasting identities. */
    static Call mapping(Var... vars) {
        return of(vars, true);
    }

    private static Call of(Var[] vars, boolean maps) {
        Call call = new Call(Objects.requireNonNull(vars, "vars").length);
        try {
            for (int i = 0; i < call.count; i++) {
                call.putVar(i, Objects.requireNonNull(vars[i], "a Var is null"), maps);
            }
            call.identifyUnmapped();
            return call;
        } catch (RuntimeException | Error e) {
            call.close();
            throw e;
        }
    }

    static long head(int kind, int element) {
        return kind << Head.KIND_SHIFT | element << Head.ELEMENT_SHIFT;
    }

    static long arrayHead(int element, int arrayElement) {
        return head(ArgumentKind.ARRAY, element) | arrayElement << Head.ARRAY_ELEMENT_SHIFT;
    }

    static long directHead(int element) {
        return head(ArgumentKind.DIRECT, element) | element << Head.ARRAY_ELEMENT_SHIFT;
    }

    /** The head of the same bytes as this element type. */
    static long viewHead(long head, int element) {
        if (kind(head) == ArgumentKind.ARRAY && (head >> Head.ARRAY_ELEMENT_SHIFT & Head.FIELD) == Element.BOOLEAN) {
            throw new IllegalArgumentException("a boolean[] can hold only 0 and 1, so it has no other view");
        }
        if ((head & Head.SWAPPED) != 0 && element(head) != Element.BYTE) {
            throw new IllegalArgumentException("the buffer is not in native byte order, so it has no other view");
        }
        return head & ~(Head.FIELD << Head.ELEMENT_SHIFT | Head.SWAPPED) | element << Head.ELEMENT_SHIFT | Head.VIEW;
    }

    static long flags(boolean swapped, boolean readOnly) {
        return (swapped ? Head.SWAPPED : 0) | (readOnly ? Head.READ_ONLY : 0);
    }

    static long withAttributes(long head, int attributes) {
        return head | (long) attributes << Head.ATTRIBUTES_SHIFT;
    }

    static long withOperator(long head, int operator) {
        return head & ~(Head.FIELD << Head.OPERATOR_SHIFT) | (operator + 1) << Head.OPERATOR_SHIFT;
    }

    static int attributes(long head) {
        return (int) head >>> Head.ATTRIBUTES_SHIFT;
    }

    static int element(long head) {
        return (int) head >> Head.ELEMENT_SHIFT & Head.FIELD;
    }

    private static int kind(long head) {
        return (int) head >> Head.KIND_SHIFT & Head.FIELD;
    }

    /** Where the words of the argument with this index start. */
    private static int at(int index) {
        return RangeWords.COUNT + index * ArgumentWords.COUNT;
    }

    private void putArgument(int index, Object arg) {
        if (arg instanceof Var var) {
            putVar(index, var, false);
        } else if (arg instanceof Float value) {
            put(index, head(ArgumentKind.FLOAT, 0), Float.floatToRawIntBits(value), 0, 0);
        } else if (arg instanceof Integer value) {
            put(index, head(ArgumentKind.INTEGER, Element.INT), value, 0, 0);
        } else if (arg instanceof Enum<?> value) {
            put(index, head(ArgumentKind.CONSTANT, 0), Enums.handle(value.getDeclaringClass()), value.ordinal(), 0);
        } else if (arg instanceof Long value) {
            put(index, head(ArgumentKind.INTEGER, Element.LONG), value, 0, 0);
        } else if (arg instanceof Double value) {
            put(index, head(ArgumentKind.DOUBLE, 0), Double.doubleToRawLongBits(value), 0, 0);
        } else if (arg instanceof Boolean value) {
            put(index, head(ArgumentKind.BOOLEAN, 0), value ? 1 : 0, 0, 0);
        } else if (arg instanceof Short value) {
            put(index, head(ArgumentKind.INTEGER, Element.SHORT), value, 0, 0);
        } else if (arg instanceof Character value) {
            put(index, head(ArgumentKind.INTEGER, Element.SHORT), value, 0, 0);
        } else if (arg instanceof Byte value) {
            put(index, head(ArgumentKind.INTEGER, Element.BYTE), value, 0, 0);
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
        } else if (arg instanceof char[] array) {
            return Var.of(array);
        } else if (arg instanceof boolean[] array) {
            return Var.of(array);
        } else if (arg instanceof Buffer buffer) {
            return Var.of(buffer);
        } else if (arg == null) {
            throw new NullPointerException("argument " + (index + 1) + " is null");
        }
        throw new IllegalArgumentException("argument " + (index + 1) + " is a " + arg.getClass().getTypeName()
                + "; a kernel takes primitive numbers and booleans, one-dimensional arrays of them, enum constants,"
                + " Buffers, DeviceBuffers and Vars");
    }

    private void putVar(int index, Var var, boolean maps) {
        long identity = 0;
        long head = var.head;
        switch (kind(head)) {
            case ArgumentKind.ARRAY -> {
                identity = var.identity(maps);
                head |= (long) System.identityHashCode(var.data) << Head.HASH_SHIFT;
            }
            case ArgumentKind.DIRECT -> Buffers.checkAccess((Buffer) var.data);
            case ArgumentKind.BUFFER -> identity = ((DeviceBuffer) var.data).handle();
            default -> { }
        }
        put(index, head, identity, var.start, var.length);
        objects[index + 1] = var.data;
    }

    private void put(int index, long head, long value, long start, long length) {
        int at = at(index);
        words[at + ArgumentWords.HEAD] = head;
        words[at + ArgumentWords.VALUE] = value;
        words[at + ArgumentWords.START] = start;
        words[at + ArgumentWords.LENGTH] = length;
    }

    /** Gives the arrays that have never been mapped negative identities, which hold for this call only. */
    private void identifyUnmapped() {
        Map<Object, Integer> seen = count > REUSED_ARGUMENTS ? new IdentityHashMap<>() : null;
        for (int i = 0; i < count; i++) {
            int at = at(i);
            if (kind(words[at + ArgumentWords.HEAD]) != ArgumentKind.ARRAY) {
                continue;
            }
            // All uses of an array follow the first, even if another thread has just mapped it.
            int first = seen == null ? firstUse(i) : Objects.requireNonNullElse(seen.putIfAbsent(objects[i + 1], i), i);
            if (first != i) {
                words[at + ArgumentWords.VALUE] = words[at(first) + ArgumentWords.VALUE];
            } else if (words[at + ArgumentWords.VALUE] == 0) {
                words[at + ArgumentWords.VALUE] = -1 - i;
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

    @Override
    public void close() {
        Arrays.fill(objects, 0, count + 1, null);
    }
}
