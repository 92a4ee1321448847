package dev.gangway;

import dev.gangway.Shared.ArgumentKind;
import dev.gangway.Shared.Element;
import java.nio.Buffer;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/**
 * Some data, and the {@link Attribute}s that say what a call does with it. It is immutable: each method returns a new
 * one. Without attributes it means {@link #copy()}.
 */
public final class Var {
    /** An array, a direct buffer or a {@link DeviceBuffer}; null for local scratch. */
    final Object data;
    /** The first word of its entry in a {@link Call}. */
    final long head;
    /** In bytes from the start of {@link #data}. */
    final long start;
    final long length;
    /** Spares the look-up of an array that has been mapped. Every thread that sets it sets the same value. */
    private Identities.Identity identity;

    Var(Object data, long head, long start, long length) {
        this.data = data;
        this.head = head;
        this.start = start;
        this.length = length;
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(float[] array) {
        return ofArray(array, Element.FLOAT, array.length);
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(double[] array) {
        return ofArray(array, Element.DOUBLE, array.length);
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(int[] array) {
        return ofArray(array, Element.INT, array.length);
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(long[] array) {
        return ofArray(array, Element.LONG, array.length);
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(short[] array) {
        return ofArray(array, Element.SHORT, array.length);
    }

    /**
     * {@return a variable for all of an array, without attributes}
     *
     * @param array the data
     */
    public static Var of(byte[] array) {
        return ofArray(array, Element.BYTE, array.length);
    }

    /**
     * {@return a variable for all of an array, whose elements are 16-bit integers, without attributes}
     *
     * @param array the data
     */
    public static Var of(char[] array) {
        return new Var(array, Call.arrayHead(Element.SHORT, Element.CHAR), 0, array.length);
    }

    /**
     * {@return a variable for all of an array, whose elements are the bytes 0 and 1, without attributes} Any byte but 0
     * comes back as true.
     *
     * @param array the data
     */
    public static Var of(boolean[] array) {
        return new Var(array, Call.arrayHead(Element.BYTE, Element.BOOLEAN), 0, array.length);
    }

    /**
     * {@return a variable for what now lies between the position and the limit of a buffer} The buffer is never moved.
     * Its values are read in its own byte order, except that the bytes of a {@code ByteBuffer} are taken as they are.
     *
     * @param buffer any buffer but a {@code CharBuffer}
     */
    public static Var of(Buffer buffer) {
        return Buffers.toVar(Objects.requireNonNull(buffer, "buffer"));
    }

    /**
     * {@return a variable for device storage, which is used as it is}
     *
     * @param buffer the storage
     */
    public static Var of(DeviceBuffer buffer) {
        long head = Call.head(ArgumentKind.BUFFER, Objects.requireNonNull(buffer, "buffer").element());
        return new Var(buffer, Call.withAttributes(head, Shorthand.DEVICE_POINTER.bits()), 0, buffer.length());
    }

    /**
     * {@return scratch for each work-group, which is not zeroed}
     *
     * @param elementType {@code float.class}, {@code int.class} and so on
     * @param length the number of elements
     */
    public static Var local(Class<?> elementType, long length) {
        int element = Elements.code(elementType);
        if (length < 0 || length > Long.MAX_VALUE / Elements.bytes(element)) {
            throw new IllegalArgumentException("local scratch cannot have " + length + " elements");
        }
        return new Var(null, Call.head(ArgumentKind.LOCAL, element), 0, length).asPrivate();
    }

    private static Var ofArray(Object array, int element, int length) {
        return new Var(array, Call.arrayHead(element, element), 0, length);
    }

    /**
     * {@return a part of this data, which a kernel sees from index 0}
     *
     * @param offset its first element
     * @param length the number of its elements
     * @throws IndexOutOfBoundsException if it does not lie inside this data
     */
    public Var section(long offset, long length) {
        Objects.checkFromIndexSize(offset, length, this.length);
        return derive(head, start + offset * Elements.bytes(element()), length);
    }

    /**
     * {@return the same bytes, little-endian, as another element type} A later {@link #section} counts in that type. It
     * is present if the bytes are.
     *
     * @param elementType {@code float.class}, {@code int.class} and so on
     * @throws IllegalArgumentException if the bytes are no whole number of such elements, or are those of a
     *     {@code boolean[]} or of a typed buffer that is not in native order
     */
    public Var as(Class<?> elementType) {
        int element = Elements.code(elementType);
        long bytes = length * Elements.bytes(element());
        if (bytes % Elements.bytes(element) != 0) {
            throw new IllegalArgumentException(this + " has " + bytes + " bytes, which is no whole number of "
                    + elementType + " elements");
        }
        return derive(Call.viewHead(head, element), start, bytes / Elements.bytes(element));
    }

    /**
     * {@return this data with more attributes} The call that takes it decides whether they have a meaning.
     *
     * @param more the attributes to add
     */
    public Var with(Set<Attribute> more) {
        NativeLibrary.ensureLoaded();
        return plus(Native.attributeBits(Objects.requireNonNull(more, "more")));
    }

    /**
     * {@return this data with more attributes} The call that takes it decides whether they have a meaning.
     *
     * @param more the attributes to add
     */
    public Var with(Attribute... more) {
        Set<Attribute> set = EnumSet.noneOf(Attribute.class);
        Collections.addAll(set, more);
        return with(set);
    }

    /** {@return its attributes, in a set that cannot be changed} */
    public Set<Attribute> attributes() {
        NativeLibrary.ensureLoaded();
        return Collections.unmodifiableSet(Native.attributeSet(Call.attributes(head)));
    }

    /** {@return this data, mapped, copied in, and copied back at the end; for data and launch} */
    public Var copy() {
        return plus(Shorthand.COPY.bits());
    }

    /** {@return this data, mapped and copied in; for data, launch and enter} */
    public Var copyIn() {
        return plus(Shorthand.COPY_IN.bits());
    }

    /** {@return this data, mapped as zeros, and copied back at the end; for data, launch and exit} */
    public Var copyOut() {
        return plus(Shorthand.COPY_OUT.bits());
    }

    /** {@return this data, mapped as zeros; for data, launch and enter} */
    public Var create() {
        return plus(Shorthand.CREATE.bits());
    }

    /** {@return this data, required to be mapped already; for data and launch} */
    public Var present() {
        return plus(Shorthand.PRESENT.bits());
    }

    /** {@return this data, unmapped without being copied back; for exit} */
    public Var delete() {
        return plus(Shorthand.DELETE.bits());
    }

    /** {@return this data, copied to its mapping now; for update} */
    public Var toDevice() {
        return plus(Shorthand.TO_DEVICE.bits());
    }

    /** {@return this data, copied from its mapping now; for update} */
    public Var toHost() {
        return plus(Shorthand.TO_HOST.bits());
    }

    /** {@return this data, standing for the storage of its mapping; for buffer} */
    public Var useDevice() {
        return plus(Shorthand.USE_DEVICE.bits());
    }

    /** {@return this data, giving only the length of zeroed scratch for each work-group; for launch} */
    public Var asPrivate() {
        return plus(Shorthand.PRIVATE.bits());
    }

    /** {@return this data, copied from Java for each work-group; for launch} */
    public Var firstPrivate() {
        return plus(Shorthand.FIRST_PRIVATE.bits());
    }

    /** {@return this data, staged read-only in each work-group's fast memory; for launch} */
    public Var cache() {
        return plus(Shorthand.CACHE.bits());
    }

    /**
     * {@return this data, combined with every work-item's accumulators; for launch} If it is {@link #present()} or a
     * {@link DeviceBuffer}, the result stays on the device, and the launch does not wait.
     *
     * @param operator how to combine them
     */
    public Var reduce(Reduction operator) {
        long marked = Call.withAttributes(head, Shorthand.REDUCTION.bits());
        int code = Native.reductionCode(Objects.requireNonNull(operator, "operator"));
        return derive(Call.withOperator(marked, code), start, length);
    }

    @Override
    public String toString() {
        long first = start / Elements.bytes(element());
        return Elements.type(element()) + "[" + first + ".." + (first + length) + "] " + attributes();
    }

    int element() {
        return Call.element(head);
    }

    /** The identity of its array, or 0 if that has never been mapped and {@code assign} is false. */
    long identity(boolean assign) {
        Identities.Identity known = identity;
        if (known == null) {
            known = assign ? Identities.assign(data) : Identities.find(data);
            if (known == null) {
                return 0;
            }
            identity = known;
        }
        return known.number;
    }

    private Var plus(int attributes) {
        return derive(Call.withAttributes(head, attributes), start, length);
    }

    private Var derive(long newHead, long newStart, long newLength) {
        Var derived = new Var(data, newHead, newStart, newLength);
        derived.identity = identity;
        return derived;
    }
}
