package chord.adapter.grpc;

import chord.adapter.access.Guard;
import chord.adapter.grpc.flow.BoundedCalls;
import chord.adapter.grpc.flow.Gateway;
import chord.adapter.grpc.flow.Stopwatch;
import chord.adapter.grpc.service.AdminService;
import chord.adapter.grpc.service.AlwaysWritableService;
import chord.adapter.grpc.service.Handover;
import chord.adapter.grpc.service.KeyValueService;
import chord.adapter.grpc.service.Pipelines;
import chord.adapter.grpc.service.RingService;
import chord.adapter.grpc.service.SalvageService;
import chord.adapter.grpc.service.TransactionsService;
import chord.adapter.grpc.service.UsageService;
import chord.adapter.grpc.service.UsersService;
import chord.adapter.grpc.service.WatchesService;
import chord.adapter.grpc.table.TablesService;
import chord.adapter.loop.Loop;
import chord.proto.Limits;
import io.grpc.BindableService;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionService;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.util.List;

/** Everything that clients can call. It refuses their calls until it is opened, and once closed. */
public final class PublicApi {
  private final Gateway gateway;
  private final Guard guard;
  private final BoundedCalls calls;
  private final Pipelines pipelines;
  private final WatchesService watches;
  private final AdminService admin;
  private final List<ServerServiceDefinition> services;
  private final HealthStatusManager health = new HealthStatusManager();

  /** Runs {@code stop} once a caller has been told that the node has left its ring. */
  public PublicApi(Loop loop, Guard guard, Runnable stop) {
    this.guard = guard;
    calls = new BoundedCalls(loop);
    gateway = new Gateway(loop);

    TransactionsService transactions = new TransactionsService(gateway);
    AlwaysWritableService alwaysWritable = new AlwaysWritableService(gateway);
    TablesService tables = new TablesService(gateway);
    pipelines = new Pipelines(gateway, tables, transactions, alwaysWritable, loop);
    watches = new WatchesService(gateway, loop);
    admin = new AdminService(gateway, stop);
    services =
        List.of(
            calls.bound(new KeyValueService(gateway, pipelines)),
            calls.bound(tables, TablesService.MAX_FIELDS),
            calls.bound(transactions, TablesService.MAX_FIELDS),
            calls.bound(alwaysWritable),
            calls.bound(watches),
            calls.bound(new RingService(gateway)),
            calls.bound(new UsageService(gateway)),
            calls.bound(new SalvageService(gateway)),
            calls.bound(new UsersService(gateway), UsersService.MAX_FIELDS),
            calls.bound(admin));
    guard.onUsersChanged(pipelines::dismissRemovedUsers);
    guard.onUsersChanged(watches::dismissRemovedUsers);
    setHealth(ServingStatus.NOT_SERVING);
  }

  /** Adds the services to a server that calls them on the loop. */
  public void configure(ServerBuilder<?> server, Stopwatch stopwatch) {
    pipelines.timeWith(stopwatch);
    CallGuard callers = new CallGuard(guard);
    server
        .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
        .addStreamTracerFactory(calls)
        .intercept(new RingGuard(gateway, guard))
        .addTransportFilter(callers)
        .intercept(callers)
        .addServices(services)
        .addService(health.getHealthService())
        .addService(ProtoReflectionServiceV1.newInstance())
        .addService(alphaReflection());
  }

  public void open(Handover handover) {
    gateway.open();
    admin.open(handover);
    setHealth(ServingStatus.SERVING);
  }

  public void close() {
    gateway.close();
    pipelines.goAway();
    watches.close();
    health.enterTerminalState();
  }

  /** A health check may ask about any service, and gets the node's one status. */
  private void setHealth(ServingStatus status) {
    health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
    services.forEach(service -> health.setStatus(service.getServiceDescriptor().getName(), status));
  }

  /** Python's reflection client, and older tools, know only this version. */
  @SuppressWarnings("deprecation")
  private static BindableService alphaReflection() {
    return ProtoReflectionService.newInstance();
  }
}
