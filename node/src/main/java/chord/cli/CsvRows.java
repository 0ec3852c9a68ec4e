package chord.cli;

import static chord.cli.MalformedException.require;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads the header and the rows of CSV in bounded memory, past blank lines and empty rows. */
final class CsvRows implements Source<List<String>> {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** Room for the largest item with every byte escaped in six. */
  private static final int MAX_ROW_CHARS = 4 << 20;

  private static final String TOO_LONG = "over the limit of 4 MiB for a row; is a quote left open?";

  private final Lines lines;
  private final Feed feed = new Feed();
  private final List<String> header;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private final long headerLine;
  private long lineNumber;

  /** Reads the header. The separator is the one that makes it name this column. */
  CsvRows(Lines lines, String firstLine, String knownColumn)
      throws IOException, MalformedException {
    require(firstLine.length() <= MAX_ROW_CHARS, TOO_LONG);
    this.lines = lines;
    headerLine = lines.number();
    CSVFormat format =
        SEPARATORS.stream()
            .map(CsvRows::format)
            .max(
                Comparator.comparing((CSVFormat f) -> names(firstLine, f).contains(knownColumn))
                    .thenComparing(f -> names(firstLine, f).size()))
            .orElseThrow();
    header = names(firstLine, format);
    // RFC 4180 keeps spaces, but where the header has them after its separators they are layout.
    boolean padded = firstLine.contains(format.getDelimiterString() + " ");
    parser = CSVParser.parse(feed, format.builder().setIgnoreSurroundingSpaces(padded).get());
    records = parser.iterator();
  }

  /** The names of the columns. One that has none is "". */
  List<String> header() {
    return header;
  }

  @Override
  public long lineNumber() {
    return lineNumber;
  }

  /** A row has a cell for each column with a name, and nothing in any other. */
  @Override
  public @Nullable List<String> next() throws IOException, MalformedException {
    List<String> cells = nextRecord();
    while (cells != null && cells.stream().allMatch(String::isBlank)) {
      cells = nextRecord();
    }
    for (int i = 0; cells != null && i < Math.max(cells.size(), header.size()); i++) {
      boolean named = i < header.size() && !header.get(i).isEmpty();
      if (named && i >= cells.size()) {
        throw new MalformedException(
            "the row ends before the column " + Words.quoted(header.get(i)));
      } else if (!named && i < cells.size() && !cells.get(i).isBlank()) {
        throw new MalformedException(
            "the header has no name for column %d, which holds %s; put a cell with a separator in quotes"
                .formatted(i + 1, Words.quoted(cells.get(i))));
      }
    }
    return cells;
  }

  private @Nullable List<String> nextRecord() throws IOException, MalformedException {
    lineNumber = headerLine + parser.getCurrentLineNumber() + 1;
    feed.sinceLastRow = 0;
    try {
      return records.hasNext() ? records.next().toList() : null;
    } catch (UncheckedIOException e) {
      IOException cause = requireNonNull(e.getCause());
      if (cause.getCause() instanceof MalformedException malformed) {
        throw malformed;
      }
      require(
          !(cause instanceof CSVException),
          "a quote is never closed, or text follows it; write a quote inside quotes as \"\"");
      throw cause;
    }
  }

  private static CSVFormat format(char separator) {
    return CSVFormat.RFC4180.builder().setDelimiter(separator).get();
  }

  /** Empty if the line cannot be read with this separator. */
  private static List<String> names(String line, CSVFormat format) {
    try (CSVParser names =
        CSVParser.parse(line, format.builder().setIgnoreSurroundingSpaces(true).get())) {
      return names.iterator().next().stream().map(String::strip).toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  /** Hands the parser a line at a time, and stops a row whose quote would swallow the file. */
  private final class Feed extends Reader {
    private Reader line = Reader.nullReader();
    long sinceLastRow;

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      try {
        int count = line.read(buffer, offset, length);
        while (count < 0) {
          String next = lines.next();
          if (next == null) {
            return -1;
          }
          sinceLastRow += next.length();
          require(sinceLastRow <= MAX_ROW_CHARS, TOO_LONG);
          line = new StringReader(next);
          count = line.read(buffer, offset, length);
        }
        return count;
      } catch (MalformedException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {}
  }
}
