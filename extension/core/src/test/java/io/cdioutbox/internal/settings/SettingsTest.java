package io.cdioutbox.internal.settings;

import static io.cdioutbox.internal.settings.CoreSettings.BATCH_SIZE;
import static io.cdioutbox.internal.settings.CoreSettings.CONCURRENCY;
import static io.cdioutbox.internal.settings.CoreSettings.DATASOURCE;
import static io.cdioutbox.internal.settings.CoreSettings.MAX_ATTEMPTS;
import static io.cdioutbox.internal.settings.CoreSettings.POLL_INTERVAL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.internal.settings.Source.Kind;
import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceConfigurationError;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {

    private static final String FILE = "microprofile-config.properties";
    private static final Set<String> QUEUES = Set.of("payments", "com.shop.Mail$Sender");

    @TempDir
    Path jar;

    @TempDir
    Path otherJar;

    private final Map<String, String> system = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();

    @Test
    void theManualListsEverySettingWithItsDefault() throws IOException {
        var documented = Files.readAllLines(Path.of("../../docs/settings.md")).stream()
                .filter(line -> line.startsWith("| `outbox."))
                // The add-ons' own tests check their rows.
                .filter(line -> !line.matches("\\| `outbox\\.(redis|dashboard|kafka|jms)\\..*"))
                .map(line -> line.replace("`", "").split("\\|", -1))
                .map(cells -> List.of(cells[1].strip(), cells[2].strip(), cells[3].strip()));

        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(CoreSettings.all().stream()
                        .map(setting -> List.of(
                                setting.key(),
                                setting.defaultText().orElse(""),
                                CoreSettings.perQueue().contains(setting) ? "yes" : ""))
                        .toList());
    }

    @Test
    void everyDefaultIsAValidValue() throws IOException {
        var settings = read("");

        assertThat(settings.problems(QUEUES)).isEmpty();
        assertThat(CoreSettings.all())
                .filteredOn(setting -> setting.defaultText().isPresent())
                .allSatisfy(setting -> assertThat(settings.get(setting)).isNotNull());
        assertThat(settings.find(CONCURRENCY)).isEmpty();
    }

    @Test
    void systemPropertiesWinOverTheEnvironmentAndThatOverTheFile() throws IOException {
        system.put("outbox.concurrency", "1");
        environment.putAll(Map.of("OUTBOX_CONCURRENCY", "2", "OUTBOX_BATCH_SIZE", "2"));

        var settings = read("outbox.concurrency=3\noutbox.batch-size=3\noutbox.retry.max-attempts=3");

        assertThat(List.of(settings.get(CONCURRENCY), settings.get(BATCH_SIZE), settings.get(MAX_ATTEMPTS)))
                .containsExactly(1, 2, 3);
    }

    @Test
    void overridesWinOverAFileOfAnyOrdinalAndThatOverTheSystemProperties() throws IOException {
        system.put("outbox.concurrency", "1");
        assertThat(read("config_ordinal=500\noutbox.concurrency=3").get(CONCURRENCY))
                .isEqualTo(3);

        try (var application = application()) {
            assertThat(Settings.read(application, List.of(), Map.of("outbox.concurrency", "4"))
                            .get(CONCURRENCY))
                    .isEqualTo(4);
        }
    }

    @Test
    void anEmptyValueRestoresTheDefault() throws IOException {
        environment.put("OUTBOX_CONCURRENCY", "");

        assertThat(read("outbox.concurrency=3").get(CONCURRENCY)).isEqualTo(8);
    }

    @Test
    void filesOfEqualRankMayNotDisagree() throws IOException {
        write(otherJar, FILE, "outbox.concurrency=2\noutbox.batch-size=5".getBytes(UTF_8));

        assertThat(read("outbox.concurrency=3\noutbox.batch-size=5").problems(QUEUES))
                .singleElement()
                .asString()
                .contains("outbox.concurrency", jar.toString(), otherJar.toString(), "config_ordinal");
    }

    @Test
    void theActiveProfileWinsWithinItsSourceOnly() throws IOException {
        environment.putAll(Map.of("MP_CONFIG_PROFILE", "dev", "OUTBOX_BATCH_SIZE", "9"));
        write(jar, "microprofile-config-dev.properties", "outbox.retry.max-attempts=7".getBytes(UTF_8));

        var settings = read("""
                outbox.concurrency=1
                %dev.outbox.concurrency=2
                %prod.outbox.concurrency=3
                %dev.outbox.batch-size=2
                outbox.retry.max-attempts=1
                """);

        assertThat(settings.problems(QUEUES)).isEmpty();
        assertThat(List.of(settings.get(CONCURRENCY), settings.get(BATCH_SIZE), settings.get(MAX_ATTEMPTS)))
                .containsExactly(2, 9, 7);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc/${shop.name}                     | jdbc/shop
            ${missing:java:app/ds}                | java:app/ds
            ${missing:${shop.name}}               | shop
            ${${shop.name}.name}                  | shop
            ${shop.name:${missing}}-${shop.name}  | shop-shop
            \\\\${shop.name}                      | ${shop.name}
            """)
    void expressionsAreExpanded(String text, String value) throws IOException {
        environment.put("SHOP_NAME", "shop");

        assertThat(read("outbox.datasource=" + text).find(DATASOURCE)).contains(value);
    }

    @Test
    void aQueueIsOverriddenByItsWholeName() throws IOException {
        environment.put("OUTBOX_QUEUE_COM_SHOP_MAIL_SENDER_BATCH_SIZE", "5");

        var settings = read("outbox.queue.com.shop.Mail$Sender.retry.max-attempts=3");

        assertThat(settings.problems(QUEUES)).isEmpty();
        assertThat(settings.find(MAX_ATTEMPTS, "com.shop.Mail$Sender")).contains(3);
        assertThat(settings.find(BATCH_SIZE, "com.shop.Mail$Sender")).contains(5);
        assertThat(settings.find(MAX_ATTEMPTS, "payments")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            poll-interval    | 5s           | PT5S
            poll-interval    | 5 S          | PT5S
            poll-interval    | 5sec         | PT5S
            poll-interval    | pt5s         | PT5S
            poll-interval    | 250 millis   | PT0.25S
            poll-interval    | 1.5 Minutes  | PT1M30S
            poll-interval    | 1h 30m       | PT1H30M
            max-payload-size | 10MB         | 10000000
            max-payload-size | 10 MiB       | 10485760
            max-payload-size | 64k          | 65536
            max-payload-size | 4096         | 4096
            worker.enabled   | OFF          | false
            schema           | Validate     | false
            inline.mode      | FAIL_FAST    | fail-fast
            dialect          | PostgreSQL   | postgresql
            table-prefix     | shop.events_ | shop.events_
            """)
    void valuesAreReadAsPeopleTypeThem(String name, String text, String value) throws IOException {
        var setting = CoreSettings.all().stream()
                .filter(candidate -> candidate.key().equals("outbox." + name))
                .findFirst()
                .orElseThrow();

        assertThat(read(setting.key() + "=" + text).find(setting).map(Object::toString))
                .contains(value);
    }

    @Test
    void aFileSavedOnWindowsIsRead() throws IOException {
        var settings = read("\uFEFFoutbox.concurrency = 3 \r\n\r\n\toutbox.poll-interval : 5\u00A0s\u00A0\r\n");

        assertThat(settings.get(CONCURRENCY)).isEqualTo(3);
        assertThat(settings.get(POLL_INTERVAL)).isEqualTo(Duration.ofSeconds(5));
    }

    @Test
    void aValueInLatin1IsRefusedByNameAndACommentIsNot() throws IOException {
        write(otherJar, FILE, """
                # Réglages
                shop.title=Café
                shop.archive=/srv/données
                outbox.history.sink.batch-files=/srv/été
                outbox.history.sink.rotating-files=${shop.archive}
                """.getBytes(ISO_8859_1));

        assertThat(read("").problems(QUEUES))
                .allSatisfy(problem -> assertThat(problem).contains(otherJar.toString(), "Save it as UTF-8"))
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).startsWith("outbox.history.sink.batch-files"),
                        problem -> assertThat(problem).contains("the value of shop.archive"));
    }

    @Test
    void aStoreThatOneFileGivesTwoDataSourcesIsRefused() throws IOException {
        String billing = "outbox.store.billing.datasource=jdbc/billing\n";

        assertThat(read(billing + billing).problems(QUEUES)).isEmpty();
        assertThat(read(billing + "outbox.store.billing.datasource=jdbc/stock").problems(QUEUES))
                .singleElement()
                .asString()
                .contains(FILE, "outbox.store.billing.datasource twice", "a name of its own");
    }

    @Test
    void aFileInUtf16IsRefused() throws IOException {
        write(otherJar, FILE, "outbox.concurrency=3".getBytes(UTF_16));

        assertThat(read("").problems(QUEUES)).singleElement().asString().contains("Save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            outbox.poll-interval=5                        | a number and a unit
            outbox.poll-interval=1,5s                     | is not a duration
            outbox.poll-interval=1.500s                   | is not a duration
            outbox.poll-interval=5s # often               | A comment needs a line of its own
            outbox.poll-interval=999999999999w            | from 10ms to 1d
            outbox.dead-letter.retention=6M               | could mean months
            outbox.schema="validate"                      | Leave the quotes out
            outbox.history.sink.batch-files=/srv/\\u0000  | is no path on this machine
            outbox.concurrency=0                          | from 1 to 10000
            outbox.concurrency=4294967297                 | from 1 to 10000
            outbox.batch-size=1,000                       | digits alone
            outbox.worker.enabled=ture                    | neither true nor false
            outbox.max-payload-size=2GiB                  | to 512MiB
            outbox.table-prefix=x; drop table orders      | cannot begin a table
            outbox.dialect=db2                            | postgresql, mysql
            outbox.retry.initial-delay=1h                 | Raise outbox.retry.max-delay
            outbox.queue.payments.retry.initial-delay=1h  | Raise outbox.queue.payments.retry.max-delay
            outbox.queue.payments.concurrency=many        | "many" is not a count
            outbox.datasource=${nowhere}                  | ${nowhere} is not set
            outbox.datasource=${outbox.datasource}        | refers to itself
            outbox.datasource=${open                      | never ends
            outbox.datasource=C:\\users                   | malformed
            outbox.pollInterval=5s                        | nearest valid key is outbox.poll-interval.
            Outbox.Concurrency=2                          | nearest valid key is outbox.concurrency.
            OUTBOX_BATCH_SIZE=2                           | nearest valid key is outbox.batch-size.
            outbx.concurrency=2                           | nearest valid key is outbox.concurrency.
            %prod.outbox.max-attempts=2                   | nearest valid key is outbox.retry.max-attempts.
            outbox.pager.team=payments                    | If it belongs to an add-on
            outbox.redis.urk=redis://localhost            | nearest valid key is outbox.redis.url.
            outbox.rate=1/s                               | only a queue has this setting. The nearest valid key is outbox.queue.
            outbox.queue.R.rate=1/s                       | .rate.
            outbox.queue.payment.concurrency=2            | no handler has such a queue
            outbox.queue.payments.poll-interval=2s        | a queue has no such setting
            """)
    void aMistakeIsReportedWithItsPlaceAndRemedy(String line, String message) throws IOException {
        assertThat(read(line).problems(QUEUES)).singleElement().asString().contains(FILE, message);
    }

    @Test
    void allProblemsAreListedAtOnceAndBadValuesGiveTheDefault() throws IOException {
        environment.put("OUTBOX_POLLINTERVAL", "5s");

        var settings = read("outbox.concurrency=x\noutbox.colour=red");

        assertThat(settings.problems(QUEUES)).hasSize(3).anyMatch(text -> text.endsWith("OUTBOX_POLL_INTERVAL."));
        assertThat(settings.get(CONCURRENCY)).isEqualTo(8);
    }

    @Test
    void keysOfOtherProgramsAreLeftAlone() throws IOException {
        environment.putAll(Map.of("OUTBOX_PORT", "tcp", "OUTBOX_NAME", "x", "OUTBOX_SERVICE_HOST", "x"));
        system.put("outbox.queue.payouts.concurrency", "2");

        assertThat(read("inbox.concurrency=2\nshop.outbox.colour=red").problems(QUEUES))
                .isEmpty();
    }

    @Test
    void theKeysOfTheProjectsAddOnsNeedNoJar() throws IOException {
        var settings = read("outbox.dashboard.read-only=true\noutbox.redis.key=shop\noutbox.redis.url=${REDIS_URL:}");

        assertThat(settings.problems(QUEUES)).isEmpty();
    }

    @Test
    void aModuleMaySetTheDashboardsKeysWithoutItsJar() throws IOException {
        var settings = read("");
        write(otherJar, FILE, "outbox.dashboard.read-only=true\noutbox.concurrency=2".getBytes(UTF_8));

        try (var module = application()) {
            assertThat(settings.problemsOfModule(module))
                    .singleElement()
                    .asString()
                    .startsWith("outbox.concurrency");
        }
    }

    @Test
    void anAddOnLeavesTheKeysOfQueuesAndStoresAlone() throws IOException {
        AddOn dashboard = () -> List.of(Setting.of("outbox.dashboard.updates-of-the-concurrency", text -> text));
        read("outbox.queue.dashboard-updates.concurrency=2\noutbox.store.dashboard.updates-of-the-concurrency=2");

        try (var module = application()) {
            assertThat(SettingValues.read(dashboard, module)
                            .find(dashboard.settings().get(0)))
                    .isEmpty();
            read("outbox.dashbord.updates-of-the-concurrency=2");
            assertThatThrownBy(() -> SettingValues.read(dashboard, module)).hasMessageContaining("nearest valid key");
        }
    }

    @Test
    void anAddOnOfAnotherCopyOfTheOutboxIsSkipped() throws IOException {
        Path services =
                Files.createDirectories(jar.resolve("META-INF/services")).resolve(AddOn.class.getName());
        Files.writeString(services, Pager.class.getName());
        URL[] lib = {jar.toUri().toURL(), locationOf(AddOn.class), locationOf(Pager.class)};

        try (var otherCopy = new URLClassLoader(lib, ClassLoader.getPlatformClassLoader())) {
            assertThat(Settings.read(otherCopy, List.of(), Map.of()).problems(QUEUES))
                    .isEmpty();
            Files.writeString(services, "com.example.Missing");
            assertThatThrownBy(() -> Settings.read(otherCopy, List.of(), Map.of()))
                    .isInstanceOf(ServiceConfigurationError.class);
        }
    }

    public static class Pager implements AddOn {
        @Override
        public List<Setting<?>> settings() {
            return List.of();
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    @Test
    void anyTextGivesAValueOrAProblem() throws IOException {
        var random = new Random(1);
        var pieces = List.of("1", "99999999999", ".", " ", "s", "d", "P", "T", "M", "iB", "${", "}", ":", "-", "İ");
        for (int i = 0; i < 500; i++) {
            var setting =
                    CoreSettings.all().get(random.nextInt(CoreSettings.all().size()));
            var text = new StringBuilder("1");
            random.ints(random.nextInt(5), 0, pieces.size())
                    .forEach(n -> text.insert(random.nextInt(2), pieces.get(n)));

            var settings = Settings.read(
                    ClassLoader.getPlatformClassLoader(), List.of(), Map.of(setting.key(), text.toString()));

            assertThat(settings.find(setting).isPresent()
                            || !settings.problems(Set.of()).isEmpty())
                    .as("%s=%s", setting, text)
                    .isTrue();
        }
    }

    private Settings read(String file) throws IOException {
        write(jar, FILE, file.getBytes(UTF_8));
        try (var application = application()) {
            return new Settings(
                    application,
                    List.of(),
                    List.of(
                            new Source("the system properties", Kind.SYSTEM, system),
                            new Source("the environment", Kind.ENVIRONMENT, environment)));
        }
    }

    private URLClassLoader application() throws IOException {
        return new URLClassLoader(
                new URL[] {jar.toUri().toURL(), otherJar.toUri().toURL()}, null);
    }

    private static void write(Path root, String name, byte[] content) throws IOException {
        Files.write(Files.createDirectories(root.resolve("META-INF")).resolve(name), content);
    }
}
