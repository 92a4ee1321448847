package search;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** Turns text into the model's tokens. */
final class Tokenizer implements AutoCloseable {
    static {
        // Else the tokenizer's library reports its use over the network, and may fetch a build of itself for CUDA.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");
        System.setProperty("RUST_FLAVOR", "cpu");
    }

    private final HuggingFaceTokenizer inner;

    Tokenizer(Path file) throws IOException {
        try {
            inner = HuggingFaceTokenizer.builder().optTokenizerPath(file).optPadding(false).optTruncation(true)
                    .optMaxLength(Encoder.MOST_TOKENS).build();
        } catch (RuntimeException e) {
            throw new IOException(file + " is no tokenizer: " + e.getMessage(), e);
        }
    }

    int[] tokens(String text) {
        return Arrays.stream(inner.encode(text).getIds()).mapToInt(Math::toIntExact).toArray();
    }

    @Override
    public void close() {
        inner.close();
    }
}
