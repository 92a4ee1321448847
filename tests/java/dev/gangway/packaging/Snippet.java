package dev.gangway.packaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A fenced block of a Markdown page, with the notes in the HTML comments directly above it. */
record Snippet(int line, String language, String code, Map<String, String> notes) {
    private static final Pattern PART = Pattern.compile(
            "<!--\\s*(?<note>given|then|continued|from|output)\\b:?(?<value>.*?)-->"
                    + "|^ *```(?<language>\\w*)[^\\n]*\\n(?<code>.*?)^ *```", Pattern.DOTALL | Pattern.MULTILINE);

    static List<Snippet> allIn(Path page) throws IOException {
        String text = Files.readString(page);
        List<Snippet> snippets = new ArrayList<>();
        Map<String, String> notes = new HashMap<>();
        for (Matcher part = PART.matcher(text); part.find(); ) {
            if (part.group("note") != null) {
                notes.merge(part.group("note"), part.group("value").strip(), (first, more) -> first + "\n" + more);
            } else {
                int line = 1 + (int) text.substring(0, part.start()).chars().filter(c -> c == '\n').count();
                snippets.add(new Snippet(line, part.group("language"), part.group("code").stripIndent(), notes));
                notes = new HashMap<>();
            }
        }
        return snippets;
    }

    boolean has(String note) {
        return notes.containsKey(note);
    }

    /** The code between its hidden set-up and its hidden checks. */
    String fullCode() {
        return notes.getOrDefault("given", "") + "\n" + code + notes.getOrDefault("then", "") + "\n";
    }
}
