/**
 * What both ends of the public API must agree on, beyond the messages in {@code chord.proto.v1}.
 */
@NullMarked
package chord.proto;

import org.jspecify.annotations.NullMarked;
