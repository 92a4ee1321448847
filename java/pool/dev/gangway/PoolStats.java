package dev.gangway;

import java.util.List;

/** A pool's counts at one moment. Each accepted task ends up as one of completed, failed and cancelled. */
public final class PoolStats {
    private final long submitted;
    private final long completed;
    private final long failed;
    private final long cancelled;
    private final long waiting;
    private final List<QueueStats> queues;

    PoolStats(long submitted, long completed, long failed, long cancelled, long waiting, List<QueueStats> queues) {
        this.submitted = submitted;
        this.completed = completed;
        this.failed = failed;
        this.cancelled = cancelled;
        this.waiting = waiting;
        this.queues = queues;
    }

    /** {@return how many tasks were accepted} */
    public long submitted() {
        return submitted;
    }

    /** {@return how many tasks gave their future a result} */
    public long completed() {
        return completed;
    }

    /** {@return how many tasks threw, or failed in their finish action} */
    public long failed() {
        return failed;
    }

    /** {@return how many tasks had their future cancelled, or completed by other code, before they ended} */
    public long cancelled() {
        return cancelled;
    }

    /** {@return how many tasks have not started} */
    public long waiting() {
        return waiting;
    }

    /** {@return each queue's statistics, device by device} */
    public List<QueueStats> queues() {
        return queues;
    }

    @Override
    public String toString() {
        return "PoolStats[submitted=" + submitted + ", completed=" + completed + ", failed=" + failed
                + ", cancelled=" + cancelled + ", waiting=" + waiting + ", queues=" + queues + "]";
    }
}
