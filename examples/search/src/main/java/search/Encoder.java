package search;

import dev.gangway.CommandQueue;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.library.Activation;
import dev.gangway.library.Blas;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import java.util.ArrayList;
import java.util.List;
import search.Model.Dense;
import search.Model.Layer;
import search.Model.Norm;

/** all-MiniLM-L6-v2 on one queue. All stays on the device, and only the embedding is waited for. */
public final class Encoder implements AutoCloseable {
    public static final int WIDTH = 384;
    /** The model was trained to pay no attention to more. */
    static final int MOST_TOKENS = 256;
    private static final int HEADS = 12;
    private static final int HEAD = WIDTH / HEADS;
    private static final int INNER = 4 * WIDTH;
    private static final double EPSILON = 1e-12;

    private final CommandQueue queue;
    private final Model model;
    private final List<DeviceBuffer> buffers = new ArrayList<>();
    /** The state, the queries, the keys and the values, each with a row for each token. */
    private final Var[] narrow = new Var[4];
    private final Var wide;
    private final Var attention;
    private final Var ones;

    public Encoder(CommandQueue queue, Model model) {
        this.queue = queue;
        this.model = model;
        for (int i = 0; i < narrow.length; i++) {
            narrow[i] = allocate(MOST_TOKENS * WIDTH);
        }
        wide = allocate(MOST_TOKENS * INNER);
        attention = allocate(HEADS * MOST_TOKENS * MOST_TOKENS);
        ones = allocate(MOST_TOKENS);
        queue.fill(buffers.get(buffers.size() - 1), 1);
    }

    private Var allocate(int length) {
        buffers.add(queue.device().allocate(float.class, length));
        return Var.of(buffers.get(buffers.size() - 1));
    }

    /** The mean of the tokens' last states, with the length 1. */
    public float[] embed(int[] tokens) {
        int n = tokens.length;
        Matrix x = Matrix.of(narrow[0], n, WIDTH);
        Layers.gather(queue, model.words, Var.of(tokens), x);
        Layers.add(queue, model.positions.block(0, 0, n, WIDTH), x);
        Layers.add(queue, model.types.block(0, 0, 1, WIDTH), x);
        Layers.layerNorm(queue, x, model.entry.gain(), model.entry.bias(), EPSILON);
        model.layers.forEach(layer -> apply(layer, x));

        Matrix sum = Matrix.of(wide, 1, WIDTH);
        Blas.gemm(queue, 1, Matrix.of(ones, 1, n), x, 0, sum);
        Layers.normalize(queue, sum);
        float[] embedding = new float[WIDTH];
        queue.read(buffers.get(narrow.length), 0, Var.of(embedding));
        return embedding;
    }

    private void apply(Layer layer, Matrix x) {
        int n = x.rows();
        Matrix queries = dense(x, layer.query(), Activation.NONE, narrow[1]);
        Matrix keys = dense(x, layer.key(), Activation.NONE, narrow[2]);
        Matrix values = dense(x, layer.value(), Activation.NONE, narrow[3]);
        Matrix scores = Matrix.of(attention, n, n).batch(HEADS, (long) n * n);
        Blas.gemm(queue, 1, heads(queries), heads(keys).transposed(), 0, scores);
        Layers.softmax(queue, 1 / Math.sqrt(HEAD), scores);
        // The queries are done with, and take what the tokens have gathered.
        Blas.gemm(queue, 1, scores, heads(values), 0, heads(queries));
        addAndNorm(dense(queries, layer.mix(), Activation.NONE, narrow[2]), x, layer.first());
        Matrix inner = dense(x, layer.up(), Activation.GELU, wide);
        addAndNorm(dense(inner, layer.down(), Activation.NONE, narrow[2]), x, layer.last());
    }

    private static Matrix heads(Matrix all) {
        return all.block(0, 0, all.rows(), HEAD).batch(HEADS, HEAD);
    }

    private Matrix dense(Matrix x, Dense dense, Activation activation, Var room) {
        Matrix y = Matrix.of(room, x.rows(), dense.weights().rows());
        Layers.linear(queue, x, dense.weights(), dense.bias(), activation, y);
        return y;
    }

    private void addAndNorm(Matrix change, Matrix x, Norm norm) {
        Layers.add(queue, change, x);
        Layers.layerNorm(queue, x, norm.gain(), norm.bias(), EPSILON);
    }

    @Override
    public void close() {
        buffers.forEach(DeviceBuffer::close);
    }
}
