package dev.gangway.bench;

import java.util.List;
import java.util.Map;

/** The comparisons of the library, all in the headline, on the host and on resident data. */
final class LibraryRows {
    private static final String VECTOR_MODULE = "--add-modules=jdk.incubator.vector";
    private static final Side LUCENE = Side.of("Lucene on JDK 25", Nearest.Lucene.class).jvm(VECTOR_MODULE).onJdk25();
    private static final Side JVECTOR = Side.of("JVector on JDK 25", Nearest.JVector.class).jvm(VECTOR_MODULE)
            .onJdk25();
    private static final Row.Case[] TYPES = {Row.Case.of("float", "bytes", false), Row.Case.of("byte", "bytes", true)};

    private LibraryRows() {
    }

    static List<Row> rows() {
        Side loop = Side.of("a loop", Bulks.Loop.class);
        return List.of(
                Row.of("nearest-one", "search: the top 10 of 200,000 vectors of 384, one query", 1.2,
                        Nearest.Ours.class, LUCENE, JVECTOR).cases(TYPES).paced(4, 3),
                Row.of("nearest-batch", "the same, 64 queries", 3, Side.gangway(Nearest.Ours.class).with("count", 64),
                        LUCENE.with("count", 64), JVECTOR.with("count", 64)).cases(TYPES).paced(2, 2),
                Row.of("minilm", "the model all-MiniLM-L6-v2 on 128 tokens", 1, MiniLm.Ours.class,
                        Side.of("ONNX Runtime", MiniLm.Onnx.class)).paced(8, 4),
                Row.of("sgemm", "a product of 1024 x 1024 float matrices", 0.95, Sgemm.Ours.class,
                        Side.of("OpenBLAS", Sgemm.Blas.class)),
                Row.of("gemm-shapes", "six other shapes of product", 0.9, Gemm.Ours.class,
                        Side.of("OpenBLAS", Gemm.Blas.class)).cases(
                        shape("double 1024", "1024 1024 1024 double"), shape("64 x 384 x 200,000", "64 384 200000 bT"),
                        shape("matrix by vector", "200000 384 1"), shape("vector by matrix", "1 200000 384"),
                        shape("320 cubed", "320 320 320"), shape("3200 cubed", "3200 3200 3200")).paced(1, 2),
                Row.of("sort", "a sort of 16 M, with a copy of the unsorted data", 1, Bulks.Sort.class,
                        Side.of("Arrays.parallelSort on JDK 25", Bulks.ParallelSort.class).onJdk25())
                        .cases(Row.Case.of("int", "floats", false), Row.Case.of("float", "floats", true)).paced(2, 3),
                Row.of("scan", "a running sum of 16 M ints", 2, Bulks.Scan.class, loop,
                        Side.of("a loop on JDK 25", Bulks.Loop.class).onJdk25(),
                        Side.of("Arrays.parallelPrefix", Bulks.ParallelPrefix.class)).paced(3, 3));
    }

    private static Row.Case shape(String label, String shape) {
        return new Row.Case(label, 1, Map.of("shape", shape));
    }
}
