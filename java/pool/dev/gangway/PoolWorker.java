package dev.gangway;

import dev.gangway.Shared.Slots;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;

/**
 * A thread that calls down to Rust for the tasks of one queue, and runs them.
 *
 * <p>A task passes through steps, each of which either happens or throws. After a throw the thread goes on from the
 * same step, so that no error costs a worker or leaves a future incomplete.
 */
final class PoolWorker extends Thread implements Resumable {
    private static final int ENTER = 0;
    private static final int NEXT = 1;
    private static final int TAKE = 2;
    private static final int RUN = 3;
    private static final int CONCLUDE = 4;
    private static final int EXPLAIN = 5;
    private static final int PUBLISH = 6;
    private static final int DISOWN = 7;
    private static final int FORGET = 8;

    final PoolCore pool;
    final int seat;
    final PoolLender lender = new PoolLender(this);
    private final CommandQueue queue;

    private int step = ENTER;
    private int slot;
    private PoolFuture<Object> task;
    private Object result;
    private Throwable failure;
    private boolean taskFailed;
    private boolean actionFailed;

    PoolWorker(PoolCore pool, int seat, String name) {
        super(null, null, name, 0, false);
        this.pool = pool;
        this.seat = seat;
        queue = pool.queues.get(seat);
        setDaemon(true);
    }

    @Override
    public void run() {
        survive();
    }

    @Override
    public void proceed() {
        while (slot != Slots.NONE) {
            // A task or callback that overflowed its stack may have left the queue lent.
            lender.proceed();
            step = perform();
        }
        Native.leaveSeat();
    }

    /** Performs the current step, and gives the next. */
    @SuppressWarnings("unchecked")
    private int perform() {
        switch (step) {
            case ENTER, NEXT -> {
                slot = step == ENTER ? Native.firstTask(pool.handle, seat) : Native.nextTask();
                return TAKE;
            }
            case TAKE -> {
                task = (PoolFuture<Object>) pool.tasks.take(slot);
                return RUN;
            }
            case RUN -> {
                pool.announceRoom();
                if (task.isDone()) {
                    Native.skipTask();
                    return FORGET;
                }
                runTask();
                return CONCLUDE;
            }
            case CONCLUDE -> {
                // It counts the task too, so that whoever sees the result also sees the count.
                actionFailed = Native.concludeTask(taskFailed);
                return taskFailed || actionFailed ? EXPLAIN : PUBLISH;
            }
            case EXPLAIN -> {
                explain();
                return PUBLISH;
            }
            case PUBLISH -> {
                return task.publish(result, failure) ? FORGET : DISOWN;
            }
            case DISOWN -> {
                Native.disownTask(taskFailed, actionFailed);
                return FORGET;
            }
            default -> {
                task.forget();
                task = null;
                result = null;
                failure = null;
                return NEXT;
            }
        }
    }

    private void runTask() {
        // An interrupt that was meant for an earlier task is not this one's.
        interrupted();
        try {
            result = task.run(queue);
        } catch (Throwable e) {
            failure = e;
        }
        taskFailed = failure != null;
    }

    /** Makes the exception that the future gets. */
    private void explain() {
        if (failure instanceof CancellationException) {
            // Bare, it would make this task look cancelled.
            failure = new CompletionException("the task threw a CancellationException", failure);
        }
        try {
            if (actionFailed) {
                Native.throwActionFailure();
            }
        } catch (RuntimeException | LinkageError e) {
            failure = Failures.join(failure, e);
        }
    }
}
