package search;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.library.Hits;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Searches a folder of text files by meaning. */
public final class Main {
    private static final String USAGE = "Usage: search [--folder DIR] [--model DIR] [QUESTION...]";
    private static final int ANSWERS = 3;
    private static final int SHOWN_CHARACTERS = 200;

    private final List<String> questions = new ArrayList<>();
    private Path folder = Path.of("../../docs");
    private Path model;

    private Main() {
    }

    public static void main(String[] args) {
        Main main = new Main();
        for (int i = 0; i < args.length; i++) {
            if (args[i].equals("--folder") && i + 1 < args.length) {
                main.folder = Path.of(args[++i]);
            } else if (args[i].equals("--model") && i + 1 < args.length) {
                main.model = Path.of(args[++i]);
            } else if (args[i].startsWith("--")) {
                System.err.println(USAGE);
                System.exit(args[i].equals("--help") ? 0 : 2);
            } else {
                main.questions.add(args[i]);
            }
        }
        try {
            main.run();
        } catch (IOException e) {
            System.err.println("search: " + e.getMessage());
            System.exit(1);
        }
    }

    private Path modelFile(String name) throws IOException {
        if (model != null && !Files.isRegularFile(model.resolve(name))) {
            throw new IOException(model + " has no " + name + "; without --model, it is fetched");
        }
        return model == null ? Hub.file(Hub.MODEL, name) : model.resolve(name);
    }

    private void run() throws IOException {
        List<Paragraph> paragraphs = Paragraph.in(folder);
        if (paragraphs.isEmpty()) {
            throw new IOException(folder + " has no text in .md or .txt files");
        }
        Device device = Device.select(DeviceType.DEFAULT);
        Path weightsFile = modelFile("model.safetensors");
        Path indexFile = Hub.CACHE.resolve(Index.nameFor(folder.toRealPath().toString()) + ".index");
        try (Tokenizer tokenizer = new Tokenizer(modelFile("tokenizer.json"));
                Weights weights = new Weights(device, weightsFile);
                QueuePool pool = QueuePool.builder().devices(List.of(device)).queuesPerDevice(2).build()) {
            Model tensors = new Model(weights);
            QueueLocal<Encoder> encoders = pool.local(queue -> new Encoder(queue, tensors));
            try (Index index = new Index(device, indexFile, weightsFile + " " + Files.getLastModifiedTime(weightsFile),
                    paragraphs.stream().map(Paragraph::text).toList(),
                    text -> pool.submit(queue -> encoders.get(queue).embed(tokenizer.tokens(text))))) {
                asked().forEach(question -> show(question, paragraphs, pool.submit(queue ->
                        index.nearest(queue, encoders.get(queue).embed(tokenizer.tokens(question)), ANSWERS)).join()));
            }
        }
    }

    private Stream<String> asked() {
        if (!questions.isEmpty()) {
            return questions.stream();
        }
        System.err.println("Ask a question on each line.");
        return new BufferedReader(new InputStreamReader(System.in, Charset.defaultCharset())).lines()
                .filter(line -> !line.isBlank());
    }

    private static void show(String question, List<Paragraph> paragraphs, Hits hits) {
        System.out.println("\n" + question);
        for (int i = 0; i < hits.indices(0).length; i++) {
            Paragraph found = paragraphs.get(hits.indices(0)[i]);
            System.out.printf("  %.2f  %s:%d%n        %." + SHOWN_CHARACTERS + "s%n", hits.scores(0)[i], found.file(),
                    found.line(), found.text());
        }
    }
}
