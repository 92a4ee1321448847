package search;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import java.util.List;
import org.junit.jupiter.api.Test;

class EncoderTest {
    private static final List<String> TEXTS = List.of("", "Why does my program run out of memory?",
            "Straße, naïve café, 東京 and emoji \uD83D\uDE80!", "A sentence that goes on and on. ".repeat(60));

    private static void compare(Device device) throws Exception {
        try (Tokenizer tokenizer = new Tokenizer(Hub.file(Hub.MODEL, "tokenizer.json"));
                Weights weights = new Weights(device, Hub.file(Hub.MODEL, "model.safetensors"));
                CommandQueue queue = device.newQueue();
                Encoder encoder = new Encoder(queue, new Model(weights));
                OnnxEncoder reference = new OnnxEncoder(1)) {
            assertEquals(Encoder.MOST_TOKENS, tokenizer.tokens(TEXTS.get(3)).length);
            for (String text : TEXTS) {
                int[] tokens = tokenizer.tokens(text);
                assertArrayEquals(reference.embed(tokens), encoder.embed(tokens), 1e-4f, text);
            }
        }
    }

    @Test
    void theHostAgreesWithOnnxRuntime() throws Exception {
        compare(Device.host());
    }

    @Test
    void anOpenClDeviceAgreesWithOnnxRuntime() throws Exception {
        List<Device> others = Device.list(DeviceType.ALL).stream().filter(device -> !device.isHost()).toList();
        assumeTrue(!others.isEmpty() || System.getenv("CI") != null, "there is no OpenCL device");
        compare(others.get(0));
    }
}
