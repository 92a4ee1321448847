package dev.gangway;

/** A shutdown hook that is there only for a while, so that it does not keep our class loader alive. */
final class ShutdownHook {
    private final Runnable work;
    private Thread thread;

    ShutdownHook(Runnable work) {
        this.work = work;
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
            // The hooks have been started already.
        }
        thread = hook;
    }
}
