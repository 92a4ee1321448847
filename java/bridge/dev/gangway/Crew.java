package dev.gangway;

import java.util.concurrent.TimeUnit;

/**
 * A few daemon threads for jobs that are mostly short. When no job has been taken for a while, those that are running
 * count as stuck, and others start beside them. Handing over a job allocates nothing, and no error ends a thread.
 */
final class Crew {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String name;
    private final int width;
    private final int mostThreads;
    private final long stallNanos;
    private Job first;
    private Job last;
    private int threads;
    private int busy;
    /** The busy threads that do not count as stuck: those that took their jobs in this {@link #epoch}. */
    private int active;
    private long epoch;
    private long lastTake;

    /** Its {@link #proceed} is called until it returns. It may be handed over again once that has begun. */
    abstract static class Job implements Resumable {
        private Job next;
    }

    /** At most {@code width} jobs run at once, stuck ones aside. */
    Crew(String name, int width, int mostThreads, long stallMillis) {
        this.name = name;
        this.width = width;
        this.mostThreads = mostThreads;
        stallNanos = TimeUnit.MILLISECONDS.toNanos(stallMillis);
    }

    /** If it throws, it has not taken the job. */
    synchronized void execute(Job job) {
        staff();
        if (first == null) {
            first = job;
        } else {
            last.next = job;
        }
        last = job;
    }

    synchronized boolean isIdle() {
        return busy == 0 && first == null;
    }

    /** Makes sure that some thread without a job is going to look at those that wait. */
    private void staff() {
        if (threads > busy) {
            notify();
        } else if (threads < mostThreads) {
            Attendant.daemon(name, new Hand()).start();
            threads++;
        }
    }

    private final class Hand implements Runnable, Resumable {
        private Job job;
        private long ownEpoch;

        @Override
        public void run() {
            survive();
        }

        @Override
        public void proceed() {
            while (job != null || take()) {
                job.proceed();
                synchronized (Crew.this) {
                    job = null;
                    busy--;
                    active -= ownEpoch == epoch ? 1 : 0;
                }
            }
        }

        /** False if the thread is to end. */
        private boolean take() {
            synchronized (Crew.this) {
                long start = System.nanoTime();
                for (long now = start; first == null || active >= width; now = System.nanoTime()) {
                    long left = first == null ? start + IDLE_NANOS - now : lastTake + stallNanos - now;
                    if (left > 0) {
                        sleep(left);
                    } else if (first == null) {
                        threads--;
                        return false;
                    } else {
                        epoch++;
                        active = 0;
                    }
                }
                lastTake = System.nanoTime();
                job = first;
                first = job.next;
                job.next = null;
                last = first == null ? null : last;
                ownEpoch = epoch;
                busy++;
                active++;
                if (first != null) {
                    staff();
                }
                return true;
            }
        }

        private void sleep(long nanos) {
            try {
                Crew.this.wait(1 + nanos / 1_000_000);
            } catch (InterruptedException leftByAJob) {
                // The loop looks again.
            }
        }
    }
}
