package search;

import dev.gangway.Var;
import dev.gangway.library.Matrix;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The tensors of all-MiniLM-L6-v2, by their parts in it. */
public final class Model {
    private static final int LAYERS = 6;

    record Dense(Matrix weights, Var bias) {
        Dense(Weights all, String name) throws IOException {
            this(all.matrix(name + ".weight"), all.vector(name + ".bias"));
        }
    }

    record Norm(Var gain, Var bias) {
        Norm(Weights all, String name) throws IOException {
            this(all.vector(name + ".LayerNorm.weight"), all.vector(name + ".LayerNorm.bias"));
        }
    }

    record Layer(Dense query, Dense key, Dense value, Dense mix, Norm first, Dense up, Dense down, Norm last) {
        Layer(Weights all, String name) throws IOException {
            this(new Dense(all, name + "attention.self.query"), new Dense(all, name + "attention.self.key"),
                    new Dense(all, name + "attention.self.value"), new Dense(all, name + "attention.output.dense"),
                    new Norm(all, name + "attention.output"), new Dense(all, name + "intermediate.dense"),
                    new Dense(all, name + "output.dense"), new Norm(all, name + "output"));
        }
    }

    final Matrix words;
    final Matrix positions;
    final Matrix types;
    final Norm entry;
    final List<Layer> layers = new ArrayList<>();

    public Model(Weights weights) throws IOException {
        words = weights.matrix("embeddings.word_embeddings.weight");
        positions = weights.matrix("embeddings.position_embeddings.weight");
        types = weights.matrix("embeddings.token_type_embeddings.weight");
        entry = new Norm(weights, "embeddings");
        for (int layer = 0; layer < LAYERS; layer++) {
            layers.add(new Layer(weights, "encoder.layer." + layer + "."));
        }
    }
}
