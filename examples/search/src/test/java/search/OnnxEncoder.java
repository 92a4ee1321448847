package search;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Map;

/** The same model on ONNX Runtime. The benchmarks use it too. */
public final class OnnxEncoder implements AutoCloseable {
    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
    private final OrtSession session;

    public OnnxEncoder(int threads) throws IOException, OrtException {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            session = environment.createSession(Hub.file("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx").toString(),
                    options);
        }
    }

    public float[] embed(int[] tokens) throws OrtException {
        double[] sums = new double[Encoder.WIDTH];
        try (OnnxTensor ids = tensor(Arrays.stream(tokens).asLongStream().toArray());
                OnnxTensor mask = tensor(Arrays.stream(tokens).mapToLong(token -> 1).toArray());
                OnnxTensor types = tensor(new long[tokens.length]);
                OrtSession.Result result = session.run(
                        Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types))) {
            FloatBuffer states = ((OnnxTensor) result.get(0)).getFloatBuffer();
            for (int token = 0; token < tokens.length; token++) {
                for (int i = 0; i < sums.length; i++) {
                    sums[i] += states.get();
                }
            }
        }
        double length = Math.sqrt(Arrays.stream(sums).map(sum -> sum * sum).sum());
        float[] embedding = new float[sums.length];
        for (int i = 0; i < sums.length; i++) {
            embedding[i] = (float) (sums[i] / length);
        }
        return embedding;
    }

    private OnnxTensor tensor(long[] values) throws OrtException {
        return OnnxTensor.createTensor(environment, new long[][] {values});
    }

    @Override
    public void close() throws OrtException {
        session.close();
    }
}
