package search;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The lines between two blank ones. */
record Paragraph(Path file, int line, String text) {
    /** Those of the text files in a folder, at any depth. */
    static List<Paragraph> in(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new IOException(folder + " is no folder");
        }
        List<Paragraph> all = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder.toRealPath())) {
            for (Path file : files.filter(Paragraph::isText).sorted().toList()) {
                try {
                    split(folder.toRealPath().relativize(file), Files.readString(file), all);
                } catch (CharacterCodingException e) {
                    System.err.println("Left out " + file + ", which is not in UTF-8.");
                }
            }
        }
        return all;
    }

    private static boolean isText(Path file) {
        return Files.isRegularFile(file) && file.getFileName().toString().matches("(?i).*\\.(md|txt)");
    }

    private static void split(Path file, String text, List<Paragraph> all) {
        List<String> lines = text.replace("\uFEFF", "").lines().map(String::strip).toList();
        int start = 0;
        for (int end = 0; end <= lines.size(); end++) {
            // A heading says little by itself, so it goes with what follows it.
            boolean isHeading = end == start + 1 && lines.get(start).startsWith("#") && end < lines.size();
            if (end == lines.size() || lines.get(end).isEmpty() && !isHeading) {
                if (end > start) {
                    all.add(new Paragraph(file, start + 1, String.join(" ", lines.subList(start, end)).strip()));
                }
                start = end + 1;
            }
        }
    }
}
