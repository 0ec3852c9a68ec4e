/**
 * The read-only HTTP port: health checks, metrics, and a page that draws the ring. {@link
 * chord.adapter.http.HttpListener} keeps the connections, and {@link chord.adapter.http.Site} says
 * what each path answers. Nothing here waits for the node's loop, and the loop waits for nothing
 * here.
 */
@NullMarked
package chord.adapter.http;

import org.jspecify.annotations.NullMarked;
