package chord.cli;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Guesses the type of a column of CSV. In doubt it is a string, which loses nothing. */
final class ColumnGuess {
  /** Unlike phone numbers (+49), zip codes (02134), hashes (12e3) and ids of many digits. */
  private static final Pattern PLAIN_NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d{0,14})(?:\\.\\d{1,23})?(?:[eE][+-]\\d\\d?)?");

  private static final Pattern DECIMAL = Pattern.compile("\\d+\\.\\d+");
  private static final Pattern TRUTH = Pattern.compile("(?i)true|false");

  private ColumnGuess() {}

  static ValueType of(List<String> sample) {
    List<String> cells = sample.stream().map(String::strip).filter(c -> !c.isEmpty()).toList();
    return Stream.of(ValueType.NUMBER, ValueType.BOOLEAN)
        .filter(type -> !cells.isEmpty() && cells.stream().allMatch(cell -> fits(type, cell)))
        .filter(type -> !looksLikeVersions(cells))
        .findFirst()
        .orElse(ValueType.STRING);
  }

  /** Whether the cell may be in a column that was guessed to have this type. */
  static boolean fits(ValueType type, String cell) {
    return switch (type) {
      case NUMBER -> PLAIN_NUMBER.matcher(cell.strip()).matches();
      case BOOLEAN -> TRUTH.matcher(cell.strip()).matches();
      default -> true;
    };
  }

  /** Beside 1.9, the zero of 1.10 means something. Beside 1.95 it is only padding. */
  private static boolean looksLikeVersions(List<String> cells) {
    List<String> fractions =
        cells.stream()
            .filter(cell -> DECIMAL.matcher(cell).matches())
            .map(cell -> cell.substring(cell.indexOf('.') + 1))
            .toList();
    return fractions.stream().anyMatch(digits -> digits.length() > 1 && digits.endsWith("0"))
        && fractions.stream().map(String::length).distinct().count() > 1;
  }
}
