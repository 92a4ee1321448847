package search;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.library.Matrix;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The tensors of a safetensors file: the length of a header, that header in JSON, and the numbers. */
public final class Weights implements AutoCloseable {
    private static final int LONGEST_HEADER = 1 << 24;

    private final Path file;
    private final JsonObject header;
    private final DeviceBuffer numbers;

    public Weights(Device device, Path file) throws IOException {
        this.file = file;
        long start;
        try (DataInputStream stream = new DataInputStream(Files.newInputStream(file))) {
            long length = Files.size(file) < Long.BYTES ? -1 : Long.reverseBytes(stream.readLong());
            if (length < 0 || length > Math.min(LONGEST_HEADER, Files.size(file) - Long.BYTES)) {
                throw new IOException(file + " is no safetensors file");
            }
            header = JsonParser.parseString(new String(stream.readNBytes((int) length), StandardCharsets.UTF_8))
                    .getAsJsonObject();
            start = Long.BYTES + length;
        } catch (JsonParseException | IllegalStateException e) {
            throw new IOException(file + " has a damaged header", e);
        }
        numbers = device.map(file, float.class, start, (Files.size(file) - start) / Float.BYTES);
    }

    Var vector(String name) throws IOException {
        JsonObject tensor = header.getAsJsonObject(name);
        if (tensor == null || !tensor.get("dtype").getAsString().equals("F32")) {
            throw new IOException(file + " has no tensor " + name + " of floats; is it all-MiniLM-L6-v2?");
        }
        JsonArray bytes = tensor.getAsJsonArray("data_offsets");
        long first = bytes.get(0).getAsLong() / Float.BYTES;
        long end = bytes.get(1).getAsLong() / Float.BYTES;
        if (end > numbers.length()) {
            throw new IOException(file + " is cut short; fetch it again");
        }
        return Var.of(numbers).section(first, end - first);
    }

    Matrix matrix(String name) throws IOException {
        Var data = vector(name);
        JsonArray shape = header.getAsJsonObject(name).getAsJsonArray("shape");
        return Matrix.of(data, shape.get(0).getAsInt(), shape.get(1).getAsInt());
    }

    @Override
    public void close() {
        numbers.close();
    }
}
