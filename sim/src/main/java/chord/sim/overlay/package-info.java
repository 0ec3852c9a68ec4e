/**
 * Overlays that only route, measured alike. {@link chord.sim.overlay.Overlay} is what an experiment
 * sees. To add one, write a {@link chord.sim.overlay.Protocol} and an {@link
 * chord.sim.overlay.OverlayNode}.
 */
@NullMarked
package chord.sim.overlay;

import org.jspecify.annotations.NullMarked;
