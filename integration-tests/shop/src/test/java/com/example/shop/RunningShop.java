package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.servers.Pool;
import io.cdioutbox.servers.Server;
import io.cdioutbox.servers.User;
import io.cdioutbox.servers.WildFly;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The shop on a WildFly of its own, and a client of its API. The build says where the server and the WAR are. */
final class RunningShop implements AutoCloseable {
    private static final Path TARGET = Path.of(System.getProperty("shop.target"));

    final Server server;
    final User operator = User.of("operator", "outbox-admin");
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    RunningShop(String name, TestDatabase database, TestDatabase billing) throws IOException {
        server = new WildFly(
                Path.of(System.getProperty("wildfly.home")),
                TARGET.resolve("run").resolve(name),
                List.of(
                        new Pool("jdbc/shop", Pool.Kind.JTA, database),
                        new Pool("jdbc/billing", Pool.Kind.JTA, billing)));
        server.addUser(operator);
        server.start();
        server.deploy(TARGET.resolve("shop.war"));
    }

    static String order(String customer, String product, int price) {
        return "{\"customer\":\"%s\",\"product\":\"%s\",\"price\":%d}".formatted(customer, product, price);
    }

    /** Orders of books, with the customers taking turns. */
    static List<String> books(int customers, int each) {
        return IntStream.range(0, customers * each)
                .mapToObj(i -> order("customer " + i % customers, "book", 20))
                .toList();
    }

    /** Places orders in one transaction, and tells whether it committed. */
    boolean place(List<String> orders) throws IOException, InterruptedException {
        var response = post("orders", "[" + String.join(",", orders) + "]");
        assertThat(response.statusCode()).as(response.body()).isIn(204, 402);
        return response.statusCode() == 204;
    }

    HttpResponse<String> post(String resource, String json) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(server.uri("/shop/api/" + resource))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json));
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    void awaitBacklogAtMost(long orders) {
        patiently(() -> number("/shop/api/backlog") <= orders);
    }

    void awaitAllInvoiced() {
        awaitBacklogAtMost(0);
        patiently(() -> number("/shop/api/backlog/invoices") == 0);
    }

    void awaitNodes(int nodes) {
        patiently(() -> number("/shop/api/backlog/nodes") == nodes);
    }

    @Override
    public void close() {
        server.close();
    }

    private long number(String path) throws IOException, InterruptedException {
        return Long.parseLong(
                http.send(HttpRequest.newBuilder(server.uri(path)).build(), HttpResponse.BodyHandlers.ofString())
                        .body());
    }

    static void patiently(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(3)).ignoreExceptions().until(condition);
    }
}
