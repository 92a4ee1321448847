package dev.gangway;

/**
 * Work for a {@link QueuePool} that has a result.
 *
 * @param <R> the type of the result
 */
@FunctionalInterface
public interface QueueTask<R> {
    /**
     * Does the work.
     *
     * @param queue a queue that no other task uses meanwhile; the pool closes it
     * @return the result
     * @throws Exception whatever should fail the task's future
     */
    R call(CommandQueue queue) throws Exception;
}
