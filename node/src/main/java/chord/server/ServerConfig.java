package chord.server;

import chord.core.Settings;
import chord.core.id.Location;
import chord.core.rpc.RingConfig;
import chord.proto.HostPort;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * How to run one node.
 *
 * @param listen port 0 takes any free one
 * @param advertise where other nodes reach this one; null to work it out from {@code listen}
 * @param location the zone and machine, by which copies are spread out
 * @param seeds nodes to join through. With none, a new store founds a ring.
 * @param data the node's directory; null to keep everything in memory
 * @param replicas the copies of each key. A founder sets it. Any other node checks it, unless the
 *     ring's has been changed since.
 * @param leaveOnStop whether a stop first hands the node's copies over; always so in memory
 * @param tls a directory with ca.crt, node.crt and node.key; null for plaintext
 * @param insecure whether to allow plaintext off loopback; beside {@code tls}, for memcached only
 * @param http where to serve health checks, metrics and the page; null for nowhere
 * @param memcached how to serve the memcached protocol; null for not at all
 * @param dynamodb where to serve DynamoDB's API; null for nowhere
 */
public record ServerConfig(
    HostPort listen,
    @Nullable HostPort advertise,
    Location location,
    List<HostPort> seeds,
    @Nullable Path data,
    OptionalInt replicas,
    boolean leaveOnStop,
    @Nullable Path tls,
    boolean insecure,
    @Nullable HostPort http,
    @Nullable MemcachedConfig memcached,
    @Nullable HostPort dynamodb,
    Settings settings) {

  public ServerConfig {
    seeds = List.copyOf(seeds);
    leaveOnStop |= data == null;
    if (replicas.orElse(1) < 1 || replicas.orElse(1) > RingConfig.MAX_REPLICAS) {
      throw new IllegalArgumentException("replicas must be 1 to " + RingConfig.MAX_REPLICAS);
    }
    if (tls != null && insecure && memcached == null && dynamodb == null) {
      throw new IllegalArgumentException(
          "tls and --insecure exclude each other, except with --memcached or --dynamodb");
    }
    if (seeds.stream().anyMatch(seed -> seed.port() == 0)) {
      throw new IllegalArgumentException("join cannot name port 0");
    }
  }

  /** A node with the default settings, in a directory or, given null, in memory. */
  public static ServerConfig of(HostPort listen, @Nullable Path data, HostPort... seeds) {
    return new ServerConfig(
        listen,
        null,
        Location.UNNAMED,
        List.of(seeds),
        data,
        OptionalInt.empty(),
        false,
        null,
        false,
        null,
        null,
        null,
        Settings.builder().build());
  }

  public ServerConfig withTls(Path directory) {
    return with(listen, location, directory, false, http, memcached, dynamodb, settings);
  }

  public ServerConfig withLocation(Location other) {
    return with(listen, other, tls, insecure, http, memcached, dynamodb, settings);
  }

  public ServerConfig withSettings(Settings other) {
    return with(listen, location, tls, insecure, http, memcached, dynamodb, other);
  }

  public ServerConfig withHttp(@Nullable HostPort other) {
    return with(listen, location, tls, insecure, other, memcached, dynamodb, settings);
  }

  public ServerConfig withMemcached(MemcachedConfig other) {
    return with(listen, location, tls, insecure, http, other, dynamodb, settings);
  }

  public ServerConfig withDynamoDb(HostPort other) {
    return with(listen, location, tls, insecure, http, memcached, other, settings);
  }

  /** The same with the ports that were bound, in place of any that were 0. */
  ServerConfig boundTo(
      int port,
      @Nullable HostPort httpAt,
      @Nullable HostPort memcachedAt,
      @Nullable HostPort dynamodbAt) {
    MemcachedConfig bound =
        memcached == null || memcachedAt == null
            ? null
            : new MemcachedConfig(memcachedAt, memcached.itemLimit(), memcached.user());
    return with(
        new HostPort(listen.host(), port),
        location,
        tls,
        insecure,
        httpAt,
        bound,
        dynamodbAt,
        settings);
  }

  private ServerConfig with(
      HostPort listen,
      Location location,
      @Nullable Path tls,
      boolean insecure,
      @Nullable HostPort http,
      @Nullable MemcachedConfig memcached,
      @Nullable HostPort dynamodb,
      Settings settings) {
    return new ServerConfig(
        listen,
        advertise,
        location,
        seeds,
        data,
        replicas,
        leaveOnStop,
        tls,
        insecure,
        http,
        memcached,
        dynamodb,
        settings);
  }
}
