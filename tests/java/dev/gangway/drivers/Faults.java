package dev.gangway.drivers;

/** The exceptions that a JVM gets from the processor, as signals. */
final class Faults {
    /** Enough for the interpreter, and then for each compiler, to be the one that meets the fault. */
    private static final int[] GOOD_CALLS = {0, 1_000, 50_000};

    /** Makes a call that is hot wait for its compiler, and keeps each fault in a method of its own. */
    static final String[] JVM_OPTIONS = {
        "-XX:TieredStopAtLevel=4", "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=BackgroundCompilation," + Faults.class.getName() + "::*,false",
        "-XX:CompileCommand=dontinline," + Faults.class.getName() + "::*",
    };

    private Faults() { }

    /** Call it once, so that it starts in the interpreter. */
    static void throwInColdAndHotCode() {
        int[] array = new int[1];
        for (int calls : GOOD_CALLS) {
            for (int i = 1; i <= calls; i++) {
                divide(7, i);
                remainder(7, i);
                length(array);
                descend(1);
            }
            throwOnce();
        }
    }

    static void throwOnce() {
        throwShallow();
        expect(StackOverflowError.class, () -> descend(Integer.MAX_VALUE));
    }

    static void throwShallow() {
        expect(ArithmeticException.class, () -> divide(7, 0));
        expect(ArithmeticException.class, () -> remainder(7, 0));
        expect(NullPointerException.class, () -> length(null));
    }

    private static void expect(Class<? extends Throwable> type, Runnable fault) {
        try {
            fault.run();
        } catch (RuntimeException | StackOverflowError e) {
            if (type.isInstance(e)) {
                return;
            }
            throw e;
        }
        throw new AssertionError("No " + type.getSimpleName());
    }

    private static int divide(int dividend, int divisor) {
        return dividend / divisor;
    }

    private static long remainder(long dividend, long divisor) {
        return dividend % divisor;
    }

    private static int length(int[] array) {
        return array.length;
    }

    private static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }
}
