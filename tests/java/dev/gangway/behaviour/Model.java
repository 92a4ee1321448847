package dev.gangway.behaviour;

import static dev.gangway.Attribute.copyDeviceToHost;
import static dev.gangway.Attribute.copyHostToDevice;
import static dev.gangway.Attribute.create;
import static dev.gangway.Attribute.isPresent;
import static dev.gangway.Attribute.isPresentOr;

import dev.gangway.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongBinaryOperator;

/** The data rules on one device, as plainly as they can be written. It works on arrays of its own. */
final class Model {
    /** What a Var of one of the arrays says. */
    record Clause(int array, int offset, int length, Set<Attribute> attributes) {
        boolean has(Attribute attribute) {
            return attributes.contains(attribute);
        }
    }

    /** Stands for a DataException. Nothing has changed when it is thrown. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final class Mapping {
        final Clause section;
        /** Indexed like the whole array. */
        final int[] values;
        int structured;
        int dynamic;

        Mapping(Clause section, int[] java) {
            this.section = section;
            values = section.has(copyHostToDevice) ? java.clone() : new int[java.length];
        }

        boolean touches(Clause other) {
            return other.array == section.array && other.offset < section.offset + section.length
                    && section.offset < other.offset + other.length;
        }

        boolean contains(Clause other) {
            return touches(other) && other.offset >= section.offset
                    && other.offset + other.length <= section.offset + section.length;
        }
    }

    final int[][] arrays;
    private final List<Mapping> table = new ArrayList<>();

    Model(int[][] arrays) {
        this.arrays = arrays;
    }

    boolean isPresent(Clause clause) {
        return table.stream().anyMatch(mapping -> mapping.contains(clause));
    }

    /** Begins a region or enters data. The clauses are of different arrays. */
    void map(List<Clause> clauses, boolean structured) {
        clauses.forEach(this::resolve);
        for (Clause clause : clauses) {
            Mapping mapping = resolve(clause);
            if (!table.contains(mapping)) {
                table.add(mapping);
            }
            if (structured) {
                mapping.structured++;
            } else {
                mapping.dynamic++;
            }
        }
    }

    void endRegion(List<Clause> clauses) {
        for (Clause clause : clauses) {
            find(clause).structured--;
            releaseIfUnused(find(clause), clause);
        }
    }

    void exit(List<Clause> clauses, boolean force) {
        clauses.forEach(this::find);
        for (Clause clause : clauses) {
            Mapping mapping = find(clause);
            if (mapping != null) {
                mapping.dynamic = force ? 0 : Math.max(0, mapping.dynamic - 1);
                releaseIfUnused(mapping, clause);
            }
        }
    }

    void update(List<Clause> clauses) {
        if (!clauses.stream().allMatch(this::isPresent)) {
            throw new Refusal();
        }
        for (Clause clause : clauses) {
            if (clause.has(copyDeviceToHost)) {
                copy(clause, find(clause).values, arrays[clause.array]);
            } else {
                copy(clause, arrays[clause.array], find(clause).values);
            }
        }
    }

    /** A launch that makes each target element a function of the source element and itself. */
    void launch(Clause source, Clause target, int length, LongBinaryOperator body) {
        int[] read = resolve(source).values.clone();
        Mapping written = resolve(target);
        for (int i = 0; i < length; i++) {
            int at = target.offset + i;
            written.values[at] = (int) body.applyAsLong(read[source.offset + i], written.values[at]);
        }
        releaseIfUnused(written, target);
    }

    private Mapping find(Clause clause) {
        Mapping found = table.stream().filter(mapping -> mapping.touches(clause)).findFirst().orElse(null);
        if (found != null && !found.contains(clause)) {
            throw new Refusal();
        }
        return found;
    }

    /** The present mapping, or a new one that is not in the table. */
    private Mapping resolve(Clause clause) {
        Mapping found = find(clause);
        if (found == null ? clause.has(isPresent) : clause.has(create) && !clause.has(isPresentOr)) {
            throw new Refusal();
        }
        return found != null ? found : new Mapping(clause, arrays[clause.array]);
    }

    private void releaseIfUnused(Mapping mapping, Clause clause) {
        if (mapping.structured == 0 && mapping.dynamic == 0) {
            table.remove(mapping);
            if (clause.has(copyDeviceToHost)) {
                copy(clause, mapping.values, arrays[clause.array]);
            }
        }
    }

    private static void copy(Clause clause, int[] from, int[] to) {
        System.arraycopy(from, clause.offset, to, clause.offset, clause.length);
    }
}
