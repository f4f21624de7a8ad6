package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.SERVER;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.model.Said;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Kafka jar in a WAR, with a real Kafka. It runs only on request, with the profile {@code kafka}. */
class KafkaOnServer {
    private static final String PRODUCER_THREAD = "kafka-producer-network-thread";

    @Test
    void publishesAndLeavesNoThreadBehind(@TempDir Path directory) throws Exception {
        String address = freeAddress();
        var war = new Application("kafka")
                .web(SayServlet.class)
                .libraries(
                        Class.forName("io.cdioutbox.kafka.KafkaAddOn"),
                        Class.forName("org.apache.kafka.clients.producer.Producer"),
                        Class.forName("org.slf4j.Logger"))
                .setting("publish.destinations", Said.class.getName() + "=kafka:said")
                .setting("kafka.bootstrap.servers", address)
                .war();
        Process kafka = startKafka(address, directory);
        try (var running = Stage.deploy(war)) {
            Stage.post("/kafka/say?topic=through-kafka");

            eventually(() ->
                    assertThat(Stage.column("SELECT id FROM kafka_delivery")).isEmpty());
            assertThat(Files.readString(directory.resolve("said-0/00000000000000000000.log"), ISO_8859_1))
                    .contains("through-kafka", "ce_id");
            assertThat(SERVER.diagnose("Thread.print")).contains(PRODUCER_THREAD);
        } finally {
            kafka.destroyForcibly().waitFor();
        }
        eventually(() -> assertThat(SERVER.diagnose("Thread.print"))
                .contains("Reference Handler")
                .doesNotContain(PRODUCER_THREAD, "org.apache.kafka"));
    }

    private static Process startKafka(String address, Path directory) throws Exception {
        String file = Files.writeString(
                        directory.resolve("server.properties"), """
                node.id=1
                process.roles=broker,controller
                listeners=PLAINTEXT://%s,CONTROLLER://%s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                log.dirs=%s
                """.formatted(address, freeAddress(), directory))
                .toString();
        assertThat(java("kafka.tools.StorageTool", "format", "-t", "shopShopShopShopShopSA", "-c", file)
                        .waitFor())
                .isZero();
        return java("kafka.Kafka", file);
    }

    private static Process java(String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-classpath",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "kafka.log").toFile())
                .start();
    }

    private static String freeAddress() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }
}
