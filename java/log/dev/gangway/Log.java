package dev.gangway;

import java.util.function.BiConsumer;

/**
 * Takes the runtime's records and events. A call delivers its own; the pump thread delivers those that Rust's threads
 * make while no call ends.
 */
final class Log {
    private static final Pump PUMP = new Pump();

    private static volatile BiConsumer<LogLevel, String> sink;

    private Log() {
    }

    static void setSink(BiConsumer<LogLevel, String> newSink) {
        sink = newSink;
    }

    /** Makes sure that the pump runs. It ends by itself once the runtime holds nothing that could make a record. */
    static void wake() {
        PUMP.wake();
    }

    /** Called by Rust. */
    private static void record(int ordinal, String text) {
        try {
            LogLevel level = LogLevel.values()[ordinal];
            BiConsumer<LogLevel, String> current = sink;
            if (current != null) {
                current.accept(level, text);
            } else {
                SystemLog.write(level, text);
            }
        } catch (Throwable ignored) {
            // A broken sink must not fail the call that happened to deliver the record.
        }
    }

    /** Called by Rust, and only after {@link Native#observe} has turned events on. */
    private static void event(int kind, String kernel, String device, long amount, boolean flag, long nanos) {
        FlightEvents.commit(kind, kernel, device, amount, flag, nanos);
    }

    private static final class Pump extends Attendant {
        /** The first round is short, and keeps the loading of Flight Recorder's classes out of a program's start. */
        private static final int FIRST_ROUND_MILLIS = 100;
        private static final int ROUND_MILLIS = 1000;
        private static final long ROOM_BYTES = 4 << 20;

        private Boolean hasFlightRecorder;
        private boolean mayBeAttached;
        private boolean pastFirstRound;

        Pump() {
            super("gangway-log");
        }

        @Override
        void round() {
            Native.pumpLog(pastFirstRound ? ROUND_MILLIS : FIRST_ROUND_MILLIS);
            pastFirstRound = true;
        }

        @Override
        void attach(boolean starting) {
            try {
                if (heapHasRoom() && hasFlightRecorder()) {
                    FlightEvents.attach(starting);
                    mayBeAttached = true;
                }
            } catch (LinkageError | RuntimeException undeployed) {
                // A server may have closed our class loader, or its jar, since this thread began.
                hasFlightRecorder = false;
            }
        }

        @Override
        void detach() {
            if (mayBeAttached) {
                FlightEvents.detach();
            }
            mayBeAttached = false;
            pastFirstRound = false;
        }

        /** If Flight Recorder's initialisers met a full heap, nobody in this JVM could record any more. */
        private static boolean heapHasRoom() {
            Runtime runtime = Runtime.getRuntime();
            return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory() > ROOM_BYTES;
        }

        private boolean hasFlightRecorder() {
            if (hasFlightRecorder == null) {
                Module recorder = ModuleLayer.boot().findModule("jdk.jfr").orElse(null);
                hasFlightRecorder = recorder != null && Log.class.getModule().canRead(recorder);
            }
            return hasFlightRecorder;
        }
    }
}
