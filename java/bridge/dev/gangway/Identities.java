package dev.gangway;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Numbers the arrays that have been mapped, without keeping them alive. Rust knows an array by its number. */
final class Identities {
    private static final Map<Object, Identity> KNOWN = new ConcurrentHashMap<>();

    private Identities() {
    }

    /** Null if the array has never been mapped. */
    static Identity find(Object array) {
        return KNOWN.isEmpty() ? null : KNOWN.get(new Probe(array));
    }

    static Identity assign(Object array) {
        Identity known = find(array);
        if (known != null) {
            return known;
        }
        Identity fresh = new Identity(array);
        known = KNOWN.putIfAbsent(fresh, fresh);
        return known == null ? fresh : known;
    }

    /** The reaper runs it once its array has been collected. */
    static final class Identity extends WeakReference<Object> implements Runnable {
        final long number = Native.newIdentity();
        private final int hash;

        private Identity(Object array) {
            super(array, Reaper.QUEUE);
            hash = System.identityHashCode(array);
        }

        @Override
        public void run() {
            KNOWN.remove(this);
            Native.forgetArray(number);
        }

        @Override
        public boolean equals(Object other) {
            Object array = get();
            return other == this || array != null && other instanceof Identity identity && identity.refersTo(array);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    /** A key for a look-up, which is cheaper to make than a weak reference. */
    private static final class Probe {
        private final Object array;

        Probe(Object array) {
            this.array = array;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Identity identity && identity.refersTo(array);
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(array);
        }
    }
}
