package dev.gangway;

/** A shutdown hook that is there only for a while, so that it does not keep our class loader alive. */
final class ShutdownHook {
    private final Runnable work;
    private final boolean startsIfLate;
    private Thread thread;

    /** With {@code startsIfLate}, one that is added while the JVM shuts down starts at once, and is not waited for. */
    ShutdownHook(Runnable work, boolean startsIfLate) {
        this.work = work;
        this.startsIfLate = startsIfLate;
    }

    void add() {
        if (thread == null) {
            set(Attendant.daemon("gangway-exit", work));
        }
    }

    void remove() {
        if (thread != null) {
            set(null);
        }
    }

    private void set(Thread hook) {
        try {
            if (hook != null) {
                Runtime.getRuntime().addShutdownHook(hook);
            } else {
                Runtime.getRuntime().removeShutdownHook(thread);
            }
        } catch (IllegalStateException shuttingDown) {
            if (hook != null && startsIfLate) {
                hook.start();
            }
        }
        thread = hook;
    }
}
