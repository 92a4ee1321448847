package app;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Range;
import org.junit.jupiter.api.Test;

class ImagingTest {
    @Test
    void aStepIsAnEdge() {
        float[] strength = new float[4];
        try (CommandQueue queue = Device.host().newQueue()) {
            Imaging.edges(queue, Range.of(4, 1), Imaging.Norm.MANHATTAN, new float[] {1, 1, 3, 3}, strength);
        }
        assertArrayEquals(new float[] {0, 2, 2, 0}, strength);
    }
}
