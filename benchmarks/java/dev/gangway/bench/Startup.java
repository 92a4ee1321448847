package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;

/** The time from an application's first call to its first result, with the library still inside the jar. */
final class Startup {
    private Startup() {
    }

    public static void main(String[] arguments) {
        float[] x = Inputs.fractions(1, 1024);
        float[] y = Inputs.fractions(2, 1024);
        float[] expected = y.clone();
        long start = System.nanoTime();
        long end;
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(Kernels.SAXPY, Range.of(x.length), Saxpy.A, x, y);
            end = System.nanoTime();
        }
        Loops.saxpy(Saxpy.A, x, expected);
        Fingerprint.of(expected).requireAgreement(Fingerprint.of(y), "a Java loop and Gangway");
        Figure.report("startup", "first call to first result on the host, unpacking the library included",
                (end - start) / 1e6, "ms", 100);
    }
}
