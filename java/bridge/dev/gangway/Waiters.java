package dev.gangway;

import dev.gangway.Shared.HandleBits;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The one thread that waits for devices on behalf of all futures and virtual threads. It only passes the news on. */
final class Waiters extends Attendant {
    private static final long EXIT_SECONDS = 10;
    private static final Map<Long, Waiter> ALL = new ConcurrentHashMap<>();
    private static final Waiters THREAD = new Waiters();

    private final ShutdownHook exitHook = new ShutdownHook(Waiters::atExit, false);
    /** A handle that has been taken from Rust, and not passed on yet. */
    private long ready = HandleBits.NONE;

    /** It has a handle, which Rust gives back when the wait is over. */
    interface Waiter {
        /** Hands it to a {@link Crew}. If this throws, it is called again. */
        void resume();
    }

    private Waiters() {
        super("gangway-waiter");
    }

    /** Call it before Rust is asked to watch the handle. */
    static void add(Long handle, Waiter waiter) {
        ALL.put(handle, waiter);
        THREAD.wake();
    }

    static void remove(Long handle) {
        ALL.remove(handle);
    }

    @Override
    void round() {
        ready = ready != HandleBits.NONE ? ready : Native.nextReady();
        for (; ready != HandleBits.NONE; ready = Native.nextReady()) {
            Waiter waiter = ALL.get(ready);
            if (waiter != null) {
                waiter.resume();
            }
        }
    }

    @Override
    boolean isNeeded() {
        return !ALL.isEmpty();
    }

    @Override
    void attach(boolean starting) {
        exitHook.add();
    }

    @Override
    void detach() {
        exitHook.remove();
    }

    /** Gives the futures a while to complete, fails the rest, and gives their stages a moment. */
    private static void atExit() {
        await(EXIT_SECONDS, () -> ALL.values().stream().noneMatch(each -> each instanceof Promise own && own.isOpen()));
        for (Waiter waiter : ALL.values()) {
            if (waiter instanceof Promise promise) {
                promise.abandon();
            }
        }
        await(1, Promise.CREW::isIdle);
    }

    private static void await(long seconds, BooleanSupplier condition) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        while (!condition.getAsBoolean() && end - System.nanoTime() > 0) {
            Resumable.pause();
        }
    }
}
