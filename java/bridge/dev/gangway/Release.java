package dev.gangway;

/** Frees the handle of an object that has become unreachable. Unlike a lambda, it costs nothing at start-up. */
record Release(Kind kind, long handle) implements Runnable {
    enum Kind { QUEUE, REGION, BUFFER, WRAP, VIEW, ENUM }

    /** If the heap has no room for the watch, nobody will get the object, and its handle is freed now. */
    static Reaper.Watch when(Object unreachable, Kind kind, long handle) {
        try {
            return Reaper.watch(unreachable, new Release(kind, handle));
        } catch (RuntimeException | Error e) {
            free(kind, handle, false);
            throw e;
        }
    }

    @Override
    public void run() {
        free(kind, handle, true);
    }

    /** It has no switch, which would be one more class to load after a server has closed our class loader. */
    private static void free(Kind kind, long handle, boolean leaked) {
        if (kind == Kind.QUEUE) {
            Native.releaseQueue(handle, leaked);
        } else if (kind == Kind.REGION) {
            Native.abandonRegion(handle, leaked);
        } else if (kind == Kind.ENUM) {
            Native.releaseEnum(handle);
        } else {
            // A view holds no memory, so leaving one open is no leak.
            Native.closeBuffer(handle, leaked && kind != Kind.VIEW);
        }
    }
}
