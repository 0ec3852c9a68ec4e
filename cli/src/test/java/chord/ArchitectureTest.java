package chord;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import chord.adapter.grpc.service.AdminService;
import chord.adapter.grpc.service.Handover;
import chord.adapter.grpc.service.UsersService;
import chord.core.node.Node;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.junit.jupiter.api.Test;

/** Keeps the core deterministic, so that the simulator runs what a real node does, and layered. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("chord.core", "chord.adapter", "chord.server", "chord.cli");

  /** Ways to the clock, to chance, to threads or to I/O, in classes that are otherwise harmless. */
  private static final Set<String> LEAKS =
      Set.of(
          "System.currentTimeMillis",
          "System.nanoTime",
          "System.identityHashCode",
          "System.getenv",
          "System.getProperty",
          "System.exit",
          "System.in",
          "System.out",
          "System.err",
          "Math.random",
          "StrictMath.random",
          "UUID.randomUUID",
          "RandomGenerator.getDefault",
          "RandomGenerator.of");

  @Test
  void coreUsesNoLibraryButCaffeineAndNoIoOrConcurrency() {
    classes()
        .that()
        .resideInAPackage("chord.core..")
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                    "chord.core..",
                    "java.lang",
                    "java.lang.invoke",
                    "java.math",
                    "java.nio",
                    "java.nio.charset",
                    "java.security",
                    "java.util",
                    "java.util.function",
                    "java.util.random",
                    "java.util.regex",
                    "java.util.stream",
                    "org.jspecify.annotations",
                    "com.github.benmanes.caffeine.cache")
                .or(belongToAnyOf(Duration.class, ByteArrayOutputStream.class))
                .or(
                    belongToAnyOf(
                        CRC32.class, Deflater.class, Inflater.class, DataFormatException.class))
                .or(belongToAnyOf(Type.class, ParameterizedType.class))
                // Caffeine's API names these, and the core hands it the loop as its executor.
                .or(belongToAnyOf(Executor.class, ConcurrentMap.class))
                .or(describe("are primitive", type -> type.getBaseComponentType().isPrimitive())))
        .check(CLASSES);
  }

  @Test
  void coreHasNoThreadClockOrChanceOfItsOwn() {
    noClasses()
        .that()
        .resideInAPackage("chord.core..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(
            Thread.class,
            ThreadLocal.class,
            Runtime.class,
            ProcessBuilder.class,
            Timer.class,
            Date.class,
            Random.class,
            SplittableRandom.class,
            SecureRandom.class)
        .orShould()
        .accessTargetWhere(describe("it reaches past the ports", ArchitectureTest::leaks))
        .check(CLASSES);
  }

  @Test
  void outerLayersPointInwards() {
    assertPointOneWay("chord.", List.of("cli", "server", "adapter", "core"));
  }

  @Test
  void layersOfTheCorePointOneWay() {
    assertPointOneWay(
        "chord.core.",
        List.of(
            "node",
            "user",
            "rollback",
            "shared",
            "flush",
            "usage",
            "ap",
            "watch",
            "transaction",
            "table",
            "replication",
            "clock",
            "ring",
            "placement",
            "rpc",
            "port",
            "id"));
  }

  @Test
  void packagesWithinALayerPointOneWay() {
    assertPointOneWay("chord.core.ring.", List.of("maintenance", "lookup", "routing", "state"));
    assertPointOneWay("chord.core.replication.", List.of("leader", "replica"));
    assertPointOneWay("chord.core.replication.leader.", List.of("reconfig", "register", "quorum"));
    assertPointOneWay("chord.core.table.", List.of("coordinator", "leader", "eval", "format"));
  }

  @Test
  void ringKeepsItsPartsToItself() {
    assertPartsAreHidden(
        "chord.core.ring",
        Set.of(
            "BootstrapPeers",
            "LookupPhase",
            "LookupResult",
            "MaintenanceTimer",
            "Neighbours",
            "PositionIndices",
            "RingMessage",
            "VirtualNode"));
  }

  @Test
  void leaderKeepsItsPartsToItself() {
    assertPartsAreHidden("chord.core.replication.leader", Set.of("LockedKey", "SetAsideCopy"));
  }

  @Test
  void clientsReachDataOnlyThroughTheGuard() {
    noClasses()
        .that()
        .resideOutsideOfPackages("chord.core..", "chord.adapter.access")
        // The page asks only which nodes would hold a key.
        .and()
        .doNotHaveSimpleName("NodeQueries")
        .should()
        .accessTargetWhere(
            describe(
                "it asks a node for data",
                access ->
                    access.getTargetOwner().isEquivalentTo(Node.class)
                        && Set.of("execute", "list", "watch").contains(access.getName())))
        .check(CLASSES);
    noClasses()
        .that()
        .resideInAnyPackage("..adapter.grpc..", "..adapter.dynamodb..", "..adapter.memcached..")
        .and()
        .doNotBelongToAnyOf(AdminService.class, Handover.class, UsersService.class)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Node.class)
        .check(CLASSES);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("chord.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  private static boolean leaks(JavaAccess<?> access) {
    return LEAKS.contains(access.getTargetOwner().getSimpleName() + "." + access.getName())
        || access.getName().startsWith("parallel")
        || access.getTarget().getFullName().equals("java.util.Collections.shuffle(java.util.List)");
  }

  /** Classes in subpackages are public only for each other's sake, apart from the exported ones. */
  private static void assertPartsAreHidden(String parent, Set<String> exported) {
    noClasses()
        .that()
        .resideOutsideOfPackage(parent + "..")
        .should()
        .dependOnClassesThat(
            describe(
                "are internal to " + parent,
                type ->
                    type.getPackageName().startsWith(parent + ".")
                        && !exported.contains(outermostName(type))))
        .check(CLASSES);
  }

  private static String outermostName(JavaClass type) {
    return type.getEnclosingClass()
        .map(ArchitectureTest::outermostName)
        .orElse(type.getBaseComponentType().getSimpleName());
  }

  private static void assertPointOneWay(String root, List<String> layers) {
    String[] packages = layers.stream().map(layer -> root + layer + "..").toArray(String[]::new);
    for (int upper = 0; upper < packages.length - 1; upper++) {
      noClasses()
          .that()
          .resideInAnyPackage(Arrays.copyOfRange(packages, upper + 1, packages.length))
          .should()
          .dependOnClassesThat()
          .resideInAPackage(packages[upper])
          .check(CLASSES);
    }
  }
}
