package search;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
    @TempDir
    Path folder;

    @Test
    void lineEndsMarksAndCaseMakeNoDifference() throws IOException {
        for (String end : List.of("\n", "\r\n", "\r")) {
            Files.writeString(folder.resolve("NOTES.TXT"), "\uFEFF# Title\n\none\ntwo\n \nthree".replace("\n", end));
            assertEquals(List.of("1 # Title  one two", "6 three"),
                    Paragraph.in(folder).stream().map(found -> found.line() + " " + found.text()).toList());
        }
    }

    @Test
    void anIndexIsWrittenOnlyWhenItsTextsChange() throws IOException {
        List<String> embedded = new ArrayList<>();
        for (List<String> texts : List.of(List.of("a", "b"), List.of("a", "b"), List.of("b", "c"))) {
            try (CommandQueue queue = Device.host().newQueue();
                    Index index = new Index(Device.host(), folder.resolve("index"), "model", texts, text -> {
                        embedded.add(text);
                        return CompletableFuture.completedFuture(axis(text));
                    })) {
                assertEquals(texts.indexOf("b"), index.nearest(queue, axis("b"), 1).indices(0)[0]);
            }
        }
        assertEquals(List.of("a", "b", "b", "c"), embedded);
    }

    private static float[] axis(String text) {
        float[] vector = new float[Encoder.WIDTH];
        vector[text.charAt(0)] = 1;
        return vector;
    }

    @Test
    void aFailedFetchSaysWhatToDoAndLeavesNothing() {
        String message = assertThrows(IOException.class,
                () -> Hub.file(folder.toUri() + "nowhere", folder, "model", "weights")).getMessage();
        assertTrue(message.contains("--model"), message);
        assertFalse(Files.exists(folder.resolve("model/weights")));
    }

    @Test
    void aFileThatIsNoModelIsNamed() throws IOException {
        Path file = Files.writeString(folder.resolve("model.safetensors"), "<html>Not found</html>");
        String message = assertThrows(IOException.class, () -> new Weights(Device.host(), file)).getMessage();
        assertTrue(message.contains("is no safetensors file"), message);
    }
}
