package dev.gangway.bench;

import ai.onnxruntime.OrtException;
import dev.gangway.Device;
import java.io.IOException;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import search.Encoder;
import search.Hub;
import search.Model;
import search.OnnxEncoder;
import search.Weights;

/** One embedding by the model of examples/search. */
public abstract class MiniLm extends Workload {
    final int[] tokens = IntStream.range(0, 128).map(i -> 1000 + (int) (20_000 * Inputs.fraction(1, i))).toArray();
    float[] embedding;

    /** Sides are compared relative to each number's size, which means nothing near zero. */
    @Override
    protected float[] result() {
        IntStream.range(0, embedding.length).forEach(i -> embedding[i] += 1);
        return embedding;
    }

    public static class Ours extends MiniLm {
        private Encoder encoder;

        @Override
        protected void prepare() throws IOException {
            Weights weights = own(new Weights(Device.host(), Hub.file(Hub.MODEL, "model.safetensors")));
            encoder = own(new Encoder(own(Device.host().newQueue()), new Model(weights)));
        }

        @Benchmark
        @Override
        public void run() {
            embedding = encoder.embed(tokens);
        }
    }

    public static class Onnx extends MiniLm {
        private OnnxEncoder encoder;

        @Override
        protected void prepare() throws IOException, OrtException {
            encoder = own(new OnnxEncoder(Machine.THREADS));
        }

        @Benchmark
        @Override
        public void run() throws OrtException {
            embedding = encoder.embed(tokens);
        }
    }
}
