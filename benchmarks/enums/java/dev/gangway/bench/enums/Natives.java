package dev.gangway.bench.enums;

import java.util.EnumSet;
import java.util.Set;

final class Natives {
    static {
        System.loadLibrary("enums_bench");
        bind();
    }

    private Natives() {
    }

    private static native void bind();

    static native int intIn(int ordinal);

    static native int bareFieldIn(Day day);

    static native int ordinalIn(int ordinal);

    static native int constantIn(Day day);

    static native int constantInChecked(Object day);

    static native int nameIn(Day day);

    static native int jnixIn(Day day);

    static native int setIn(EnumSet<Day> days);

    static native int setInReordered(EnumSet<Day> days);

    static native int setInChecked(Set<Day> days);

    static native Day constantOut(int ordinal);

    static native Day constantOutLocal(int ordinal);

    static native Day jnixOut(int ordinal);
}
