package dev.gangway.bench;

import dev.gangway.Gangway;
import dev.gangway.LogLevel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** A native call that stores its one argument. Two values take turns, so that no call can be left out. */
public abstract class EnumIn extends Workload {
    private static native void setLevel(int level);

    private static native int level();

    public static class Ours extends EnumIn {
        private LogLevel first = LogLevel.LOG_QUIET;
        private LogLevel second = LogLevel.LOG_WARNING;

        @Override
        protected void prepare() {
            Gangway.load();
        }

        @Benchmark
        @OperationsPerInvocation(2)
        @Override
        public void run() {
            Gangway.setLogLevel(first);
            Gangway.setLogLevel(second);
        }

        @Override
        protected float[] result() {
            return new float[] {Gangway.logLevel().ordinal()};
        }
    }

    public static class C extends EnumIn {
        private int first = LogLevel.LOG_QUIET.ordinal();
        private int second = LogLevel.LOG_WARNING.ordinal();

        @Override
        protected void prepare() {
            System.loadLibrary("bench_crossing");
        }

        @Benchmark
        @OperationsPerInvocation(2)
        @Override
        public void run() {
            setLevel(first);
            setLevel(second);
        }

        @Override
        protected float[] result() {
            return new float[] {level()};
        }
    }
}
