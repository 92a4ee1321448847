package dev.gangway;

/** Work for a {@link QueuePool} that has no result. */
@FunctionalInterface
public interface QueueAction {
    /**
     * Does the work.
     *
     * @param queue a queue that no other task uses meanwhile; the pool closes it
     * @throws Exception whatever should fail the task's future
     */
    void run(CommandQueue queue) throws Exception;
}
