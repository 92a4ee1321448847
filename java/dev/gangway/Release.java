package dev.gangway;

/** Frees the handle of an object that has become unreachable. Unlike a lambda, it costs nothing at start-up. */
record Release(Kind kind, long handle) implements Runnable {
    enum Kind { QUEUE, REGION, BUFFER, VIEW, KERNEL }

    static Reaper.Watch when(Object unreachable, Kind kind, long handle) {
        return Reaper.watch(unreachable, new Release(kind, handle));
    }

    @Override
    public void run() {
        switch (kind) {
            case QUEUE -> Native.closeQueue(handle, true);
            case REGION -> Native.abandonRegion(handle, true);
            // A view holds no memory, so leaving one open is no leak.
            case BUFFER, VIEW -> Native.closeBuffer(handle, kind == Kind.BUFFER);
            default -> Native.releaseKernel(handle);
        }
    }
}
