package dev.gangway.bench;

import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.bench.Duel.Work;
import java.util.List;
import java.util.stream.Stream;

/** Kernels on resident data, beside raw OpenCL and against the device's measured ceilings. */
final class KernelRows {
    private final Rig rig;
    private final DeviceBench table;
    /** Bytes and operations in a nanosecond. */
    private final double bandwidth;
    private final double arithmetic;

    KernelRows(Rig rig, DeviceBench table) {
        this.rig = rig;
        this.table = table;
        long[] vectors = {rig.length / 4};
        double[] nanos = Duel.time(Stream.of("copy", "update", "scan")
                .map(name -> rig.raw(name, "", vectors, rig.x, rig.out)).toArray(Work[]::new));
        bandwidth = 4.0 * rig.length * Math.max(3 / nanos[1], 2 / Math.min(nanos[0], nanos[2]));
        long[] items = {4096L * rig.device.computeUnits()};
        int rounds = 1024;
        arithmetic = 2.0 * 96 * rounds * items[0]
                / Duel.time(rig.raw("multiply_add", "", items, rig.out, 0.999f, rounds))[0];
    }

    void measure() {
        System.out.printf("%s moves %s GB/s and computes %s GFLOP/s.%n", rig.device.name(), Format.number(bandwidth),
                Format.number(arithmetic));
        table.heading("Kernel", "Gangway", "Rate", "Of the ceiling", "Peer", "Peer's time", "Speedup");
        int n = rig.length;
        saxpy("SAXPY", n, rig.ours(Kernels.SAXPY, Range.of(n), 0.75f, rig.x, rig.out));
        dot("SDOT", Kernels.SDOT);
        Stream.of(512, 1024, 2048, 4095, 4096).filter(size -> size <= 1024 || rig.isLarge()).forEach(this::sgemm);
        Stream.of(1, 2, 4, 8).filter(radius -> radius <= 2 || rig.isLarge()).forEach(this::convolve);
        saxpy("own SAXPY", n - 5, rig.ours(rig.kernel("saxpy"), Range.of(n - 5), n - 5, 0.75f, rig.x, rig.out));
        dot("own dot product", rig.kernel("products"));
        picture("own stencil", "stencil", rig.side - 1);
        picture("own kernel that sees its groups", "by_groups", rig.side - 2);
    }

    private void saxpy(String name, int n, Work ours) {
        table.row("%s, %,d".formatted(name, n), () -> {
            Work raw = rig.raw("saxpy", "", new long[] {n}, n, 0.75f, rig.x, rig.out);
            rig.compare(n, ours, raw);
            return cells(12.0 * n, 2.0 * n, ours, "raw", raw);
        });
    }

    private void dot(String name, Kernel kernel) {
        int n = rig.length;
        table.row("%s, %,d".formatted(name, n), () -> {
            float[] sum = {0};
            float[] expected = {0};
            Rig.Pair others = rig.pair(Inputs.signs(4, n));
            Work ours = rig.ours(kernel, Range.of(n), rig.signs, others, Var.of(sum).reduce(Reduction.SUM));
            Work peer = Work.blocking(() -> {
                ClBlast.sdot(rig.cl.queue, n, rig.signs.raw(), others.raw(), rig.out.raw());
                rig.cl.read(rig.out.raw(), expected);
            });
            ours.nanos(1);
            peer.nanos(1);
            Rig.requireClose(expected, sum);
            return cells(8.0 * n, 2.0 * n, ours, "CLBlast", peer);
        });
    }

    private void sgemm(int n) {
        table.row("SGEMM, %d x %d".formatted(n, n), () -> {
            Work ours = rig.ours(Kernels.SGEMM, Range.of(n, n), n, 1f, rig.x, rig.y, 0f, rig.out);
            Work peer = new Work(() -> ClBlast.sgemm(rig.cl.queue, n, rig.x.raw(), rig.y.raw(), rig.out.raw()),
                    rig.cl::finish);
            rig.compare(n * n, ours, peer);
            return cells(12.0 * n * n, 2.0 * n * n * n, ours, "CLBlast", peer);
        });
    }

    private void convolve(int radius) {
        int side = rig.side;
        int taps = (2 * radius + 1) * (2 * radius + 1);
        table.row("CONVOLVE, %d x %d, radius %d".formatted(side, side, radius), () -> {
            Rig.Pair weights = rig.pair(Inputs.fractions(5, taps));
            Work ours = rig.ours(Kernels.CONVOLVE, Range.of(side, side), radius, Kernels.Edge.CLAMP, weights, rig.x,
                    rig.out);
            Work raw = rig.raw("filter", "#define RADIUS " + radius, new long[] {side, side}, side, weights, rig.x,
                    rig.out);
            rig.compare(rig.length, ours, raw);
            return cells(8.0 * rig.length, 2.0 * taps * rig.length, ours, "raw", raw);
        });
    }

    private void picture(String name, String kernel, int side) {
        table.row("%s, %d x %d".formatted(name, side, side), () -> {
            Work ours = rig.ours(rig.kernel(kernel), Range.of(side, side), side, rig.x, rig.out);
            Work raw = rig.raw(kernel, "", new long[] {side, side}, side, rig.x, rig.out);
            rig.compare(side * side, ours, raw);
            return cells(8.0 * side * side, 0, ours, "raw", raw);
        });
    }

    /** The ceiling that counts is the one at which the work takes longer. */
    private List<String> cells(double bytes, double operations, Work ours, String peerName, Work peer) {
        double[] nanos = Duel.time(ours, peer);
        boolean memoryBound = bytes / bandwidth >= operations / arithmetic;
        double rate = (memoryBound ? bytes : operations) / nanos[0];
        return List.of(Format.time(nanos[0]), Format.number(rate) + (memoryBound ? " GB/s" : " GFLOP/s"),
                Math.round(100 * rate / (memoryBound ? bandwidth : arithmetic)) + "%", peerName,
                Format.time(nanos[1]), Format.number(nanos[1] / nanos[0]));
    }
}
