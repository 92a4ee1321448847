package dev.gangway;

import dev.gangway.Shared.EventKind;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Builds, transfers and launches as Flight Recorder events. The runtime reports them only while a recording wants
 * them. Only {@link Log} uses this class: under its lock, and if the module {@code jdk.jfr} is there.
 */
final class FlightEvents {
    /** The recorder holds its listeners strongly, so this one is there only while the log's pump runs. */
    private static Listener listener;

    private FlightEvents() {
    }

    static void attach(boolean onlyIfRecorderRuns) {
        if (listener == null && (onlyIfRecorderRuns ? FlightRecorder.isInitialized() : FlightRecorder.isAvailable())) {
            listener = Listener.add();
        }
    }

    static void detach() {
        if (listener != null) {
            listener.remove();
            listener = null;
        }
    }

    static void commit(int kind, String kernel, String device, long amount, boolean flag, long nanos) {
        if (kind == EventKind.BUILD) {
            Build event = new Build();
            event.kernel = kernel;
            event.device = device;
            event.variant = flag;
            event.time = nanos;
            event.commit();
        } else if (kind == EventKind.TRANSFER) {
            Transfer event = new Transfer();
            event.device = device;
            event.bytes = amount;
            event.toDevice = flag;
            event.time = nanos;
            event.commit();
        } else {
            Launch event = new Launch();
            event.kernel = kernel;
            event.device = device;
            event.indices = amount;
            event.time = nanos;
            event.commit();
        }
    }

    private static final class Listener implements FlightRecorderListener {
        static Listener add() {
            Listener added = new Listener();
            try {
                FlightRecorder.addListener(added);
            } catch (RuntimeException | Error e) {
                // The recorder keeps a listener whose first call has failed.
                FlightRecorder.removeListener(added);
                throw e;
            }
            return added;
        }

        void remove() {
            FlightRecorder.removeListener(this);
            Native.observe(false);
        }

        @Override
        public void recorderInitialized(FlightRecorder recorder) {
            update();
        }

        @Override
        public void recordingStateChanged(Recording recording) {
            update();
        }

        private void update() {
            boolean enabled;
            // Checked again afterwards, because a lock here would be ordered against the recorder's own.
            do {
                enabled = anyEnabled();
                Native.observe(enabled);
            } while (enabled != anyEnabled());
        }

        private static boolean anyEnabled() {
            return new Build().isEnabled() || new Transfer().isEnabled() || new Launch().isEnabled();
        }
    }

    @Name("dev.gangway.Build")
    @Label("Kernel Build")
    @Category("Gangway")
    @StackTrace(false)
    static final class Build extends Event {
        @Label("Kernel")
        String kernel;
        @Label("Device")
        String device;
        @Label("Variant")
        @Description("Whether a specialized variant was built")
        boolean variant;
        @Label("Time")
        @Timespan
        long time;
    }

    @Name("dev.gangway.Transfer")
    @Label("Transfer")
    @Category("Gangway")
    @StackTrace(false)
    static final class Transfer extends Event {
        @Label("Device")
        String device;
        @Label("Bytes")
        @DataAmount
        long bytes;
        @Label("To Device")
        boolean toDevice;
        @Label("Time")
        @Timespan
        long time;
    }

    @Name("dev.gangway.Launch")
    @Label("Kernel Launch")
    @Category("Gangway")
    @StackTrace(false)
    static final class Launch extends Event {
        @Label("Kernel")
        String kernel;
        @Label("Device")
        String device;
        @Label("Indices")
        long indices;
        @Label("Time")
        @Description("Time on the device; zero where only a profiling queue measures it")
        @Timespan
        long time;
    }
}
