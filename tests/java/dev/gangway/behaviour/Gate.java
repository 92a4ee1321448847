package dev.gangway.behaviour;

import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.TestDevices;
import java.nio.IntBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL11;
import org.lwjgl.opencl.CL12;

/** Holds a queue's later commands back until it is closed, so that a test can look at work that is not done. */
final class Gate implements AutoCloseable {
    /** {@code meeting, held}: returns once a second launch has come to that meeting. Rust only. */
    static final Kernel MEET = Twins.rust("meet");

    private static final Kernel ARRIVALS = Twins.rust("arrivals");
    private static final AtomicInteger MEETINGS = new AtomicInteger();

    private final Runnable opener;
    private boolean open;

    private Gate(Runnable opener) {
        this.opener = opener;
    }

    static Gate on(CommandQueue queue) {
        return queue.device().isHost() ? onHost(queue) : onOpenCl(queue);
    }

    static int newMeeting() {
        return MEETINGS.incrementAndGet();
    }

    /** How many launches have started at this meeting. */
    static int arrivals(int meeting) {
        try (CommandQueue queue = Device.host().newQueue()) {
            int[] arrived = {0};
            queue.launch(ARRIVALS, Range.of(1), meeting, arrived);
            return arrived[0];
        }
    }

    static void attend(CommandQueue queue, int meeting) {
        queue.launch(MEET, Range.of(1), meeting, Var.of(new int[1]).copyIn());
    }

    private static Gate onHost(CommandQueue queue) {
        int meeting = newMeeting();
        attend(queue, meeting);
        queue.flush();
        eventually("the gate's kernel runs", () -> arrivals(meeting) == 1);
        return new Gate(() -> {
            try (CommandQueue other = Device.host().newQueue()) {
                attend(other, meeting);
            }
        });
    }

    private static Gate onOpenCl(CommandQueue queue) {
        assumeFalse(TestDevices.small(), "The simulator runs commands only on a thread that waits for them");
        PointerBuffer context = BufferUtils.createPointerBuffer(1);
        assertEquals(0, CL10.clGetCommandQueueInfo(queue.nativeHandle(), CL10.CL_QUEUE_CONTEXT, context, null));
        long event = CL11.clCreateUserEvent(context.get(0), (IntBuffer) null);
        PointerBuffer events = BufferUtils.createPointerBuffer(1).put(0, event);
        assertEquals(0, CL12.clEnqueueBarrierWithWaitList(queue.nativeHandle(), events, null));
        return new Gate(() -> {
            assertEquals(0, CL11.clSetUserEventStatus(event, CL10.CL_COMPLETE));
            assertEquals(0, CL10.clReleaseEvent(event));
        });
    }

    @Override
    public void close() {
        if (!open) {
            open = true;
            opener.run();
        }
    }
}
