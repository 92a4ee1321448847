package dev.gangway;

/**
 * A daemon thread that works in rounds while the runtime holds a queue or some memory, and then ends, so that our
 * class loader can be collected. Nothing that is thrown ends it sooner.
 */
abstract class Attendant implements Runnable, Resumable {
    private final String name;
    /** Whether the thread was asked for in its current round. If so, it runs, and will run another. */
    private volatile boolean wanted;
    private volatile boolean runs;

    Attendant(String name) {
        this.name = name;
    }

    /** A thread that inherits nothing from the application's. */
    static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Attendant.class.getClassLoader());
        return thread;
    }

    /** Works or waits for a second at most. */
    abstract void round() throws InterruptedException;

    /**
     * Registers with the JDK what may be there only while the thread runs, unless that has been done. It is called
     * under this object's lock: by the thread that starts ours, and again after each round.
     */
    abstract void attach(boolean starting);

    /** Undoes {@link #attach}, under the same lock. */
    abstract void detach();

    /** Whether the thread has a reason to go on. */
    boolean isNeeded() {
        return Native.holdsResources();
    }

    final boolean runs() {
        return runs;
    }

    /** Makes sure that the thread runs. Call it after making the resource. */
    final void wake() {
        if (!wanted) {
            start();
        }
    }

    private synchronized void start() {
        if (!runs) {
            daemon(name, this).start();
            runs = true;
            try {
                attach(true);
            } catch (RuntimeException | Error ignored) {
                // The thread tries again.
            }
        }
        wanted = true;
    }

    @Override
    public final void run() {
        survive();
    }

    @Override
    public final void proceed() {
        do {
            try {
                round();
                synchronized (this) {
                    attach(false);
                }
            } catch (Throwable e) {
                // A round that fails every time must not keep the thread from ending.
                Resumable.pause();
            }
        } while (continues());
    }

    private boolean continues() {
        // Outside the lock, because any call may run the log's sink. Whoever made a resource too late for this call
        // either finds the flag still set, which earns another round, or waits for the lock.
        boolean needed = isNeeded();
        synchronized (this) {
            boolean goesOn = wanted || needed;
            wanted = false;
            if (!goesOn) {
                detach();
                runs = false;
            }
            return goesOn;
        }
    }
}
