package dev.gangway.bench;

import dev.gangway.DataRegion;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.bench.Duel.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Portable kernels, with their bounds checks, beside the same in hand-written OpenCL C without. */
final class TranslationRows {
    private final Rig rig;
    private final DeviceBench table;
    private final Path folder = Path.of(System.getProperty("kit"), "lib");

    TranslationRows(Rig rig, DeviceBench table) {
        this.rig = rig;
        this.table = table;
    }

    void measure() throws IOException {
        String source = Files.readString(folder.resolve("kernels.cl"));
        table.heading("Portable kernel", "Translated", "Hand-written", "Speedup");
        for (String name : PortableInputs.NAMES) {
            table.row("portable " + name, () -> cells(name, Kernel.openCl(source, name)));
        }
    }

    private List<String> cells(String name, Kernel written) {
        PortableInputs inputs = PortableInputs.of(name, rig.isLarge() ? 8 : 1);
        float[] expected = inputs.out().clone();
        Var[] data = {Var.of(inputs.ints()).copyIn(), Var.of(inputs.a()).copyIn(), Var.of(inputs.b()).copyIn(),
            Var.of(inputs.out()).copyOut(), Var.of(expected).copyOut()};
        Range range = inputs.range();
        Kernel portable = Kernel.rust(folder.resolve("libportable_bench.so"), name);
        Work ours = rig.ours(portable, range, inputs.n(), inputs.ints(), inputs.a(), inputs.b(), inputs.out());
        // The same division and root, so that the results agree.
        Work peer = rig.ours(written.buildOptions("-cl-fp32-correctly-rounded-divide-sqrt"), range, inputs.n(),
                inputs.ints(), inputs.a(), inputs.b(), expected);
        double[] nanos;
        DataRegion region = rig.queue.data(data);
        try (region) {
            nanos = Duel.time(ours, peer);
        }
        Rig.requireClose(expected, inputs.out());
        return List.of(Format.time(nanos[0]), Format.time(nanos[1]), Format.number(nanos[1] / nanos[0]));
    }
}
