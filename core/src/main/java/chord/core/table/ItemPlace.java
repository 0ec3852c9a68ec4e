package chord.core.table;

import chord.core.id.Bytes;
import chord.core.id.Point;

/**
 * Where an item lies on the ring, and what a client needs to work that out for the table's others.
 *
 * @param attribute the name of the partition key
 * @param prefix what is hashed ahead of that key's value
 */
public record ItemPlace(Point point, String table, String attribute, Bytes prefix) {}
