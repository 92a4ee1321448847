package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Twins.add;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import java.util.concurrent.CompletableFuture;

/** Every {@code close} returns only when its object is closed, also if another thread is the one that closes it. */
class CloseRaceTest {
    private static void assertBothWait(Gate gate, Runnable close) {
        CompletableFuture<Void> first;
        CompletableFuture<Void> second;
        try (gate) {
            first = Threads.start(close);
            Threads.giveTime(first);
            second = Threads.start(close);
            Threads.giveTime(second);
            assertFalse(first.isDone() || second.isDone(), "a close returned before the kernel had run");
        }
        CompletableFuture.allOf(first, second).join();
    }

    @OnEveryDevice
    void ofAQueue(Device device) {
        CommandQueue queue = device.newQueue();
        assertBothWait(Gate.on(queue), queue::close);
    }

    @OnEveryDevice
    void ofARegion(CommandQueue queue) {
        int[] a = {1, 2};
        DataRegion region = queue.data(Var.of(a));
        Gate gate = Gate.on(queue);
        add(queue, 1, 2, Var.of(a).present());
        assertBothWait(gate, () -> {
            region.close();
            assertInts(a, 2, 3);
        });
    }
}
