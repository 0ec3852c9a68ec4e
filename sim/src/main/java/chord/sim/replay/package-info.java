/**
 * A scenario that can be watched. {@link chord.sim.replay.Recorder} looks on while it plays, and
 * {@link chord.sim.replay.ReplayPage} writes the {@link chord.sim.replay.Recording} as one page.
 */
@NullMarked
package chord.sim.replay;

import org.jspecify.annotations.NullMarked;
