package dev.gangway;

import java.util.EnumSet;
import java.util.Set;

/** The sets of attributes that the methods of {@link Var} add. */
enum Shorthand {
    COPY(Attribute.isPresentOr, Attribute.create, Attribute.copyHostToDevice, Attribute.copyDeviceToHost),
    COPY_IN(Attribute.isPresentOr, Attribute.create, Attribute.copyHostToDevice),
    COPY_OUT(Attribute.isPresentOr, Attribute.create, Attribute.copyDeviceToHost),
    CREATE(Attribute.isPresentOr, Attribute.create),
    PRESENT(Attribute.isPresent),
    DELETE(Attribute.delete),
    TO_DEVICE(Attribute.copyHostToDevice),
    TO_HOST(Attribute.copyDeviceToHost),
    USE_DEVICE(Attribute.isPresent, Attribute.isUseDevice),
    DEVICE_POINTER(Attribute.isDeviceptr),
    PRIVATE(Attribute.isPrivate),
    FIRST_PRIVATE(Attribute.isFirstprivate),
    CACHE(Attribute.isCache),
    REDUCTION(Attribute.isReduction);

    private final Set<Attribute> attributes;
    /** 0 until the set has crossed once. Every thread that sets it sets the same value. */
    private int bits;

    Shorthand(Attribute first, Attribute... rest) {
        attributes = EnumSet.of(first, rest);
    }

    /** The set as Rust numbers it. */
    int bits() {
        int known = bits;
        if (known == 0) {
            NativeLibrary.ensureLoaded();
            known = Native.attributeBits(attributes);
            bits = known;
        }
        return known;
    }
}
