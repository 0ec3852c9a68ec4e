/**
 * A user's own experiment. {@link chord.sim.scenario.ScenarioFile} reads it, and {@link
 * chord.sim.scenario.ScenarioRun} plays it on whole nodes, measures it and verifies the store.
 */
@NullMarked
package chord.sim.scenario;

import org.jspecify.annotations.NullMarked;
