/**
 * Mutual TLS from a directory of PEM files, for nodes and clients alike. Trust rests on the ring's
 * CA and on a certificate's {@link chord.tls.Role}, never on a host name: nodes change address.
 */
@NullMarked
package chord.tls;

import org.jspecify.annotations.NullMarked;
