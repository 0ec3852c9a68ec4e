package chord.adapter.dynamodb.expression;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Set;

/** The words that an expression may use as names only through a placeholder. */
final class ReservedWords {
  static final Set<String> ALL = load();

  private ReservedWords() {}

  static void refuseIn(Syntax expression) {
    for (Syntax.Path path : expression.all(Syntax.Path.class)) {
      for (String part : path.parts()) {
        if (ALL.contains(Grammar.capitals(part))) {
          throw new InvalidExpression(
              "Attribute name is a reserved keyword; reserved keyword: " + part);
        }
      }
    }
  }

  private static Set<String> load() {
    try (InputStream words = ReservedWords.class.getResourceAsStream("reserved-words.txt")) {
      return Set.of(
          new String(Objects.requireNonNull(words).readAllBytes(), US_ASCII).split("\\s+"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
