package dev.gangway.tool;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javax.lang.model.element.ElementKind;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Reads a user's enum before the project is compiled, which needs the bindings. */
final class JavaEnums {
    private JavaEnums() {
    }

    /**
     * Its constants, from folders of sources or classes, or from jars. There are none for an enum that javac cannot
     * see yet, such as one in another language; the bindings then check it when they are compiled.
     */
    static Optional<List<String>> constants(String name, List<Path> searched) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            return Optional.empty();
        }
        try (StandardJavaFileManager files = javac.getStandardFileManager(any -> { }, null, StandardCharsets.UTF_8)) {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, searched);
            JavacTask task = (JavacTask) javac.getTask(Writer.nullWriter(), files, any -> { },
                    List.of("-proc:none", "-Xprefer:source"), null, null);
            return Optional.ofNullable(task.getElements().getTypeElement(name.strip().replace('$', '.')))
                    .filter(type -> type.getKind() == ElementKind.ENUM)
                    .map(type -> type.getEnclosedElements().stream()
                            .filter(member -> member.getKind() == ElementKind.ENUM_CONSTANT)
                            .map(member -> member.getSimpleName().toString()).toList());
        }
    }
}
