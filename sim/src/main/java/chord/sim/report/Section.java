package chord.sim.report;

import java.util.List;

/**
 * One result in a {@link Report}.
 *
 * @param name the name of its CSV file, and its key in JSON
 * @param notes plain text that says how it was measured
 */
public record Section(
    String name, String title, String notes, Sheet sheet, List<? extends Picture> plots) {}
