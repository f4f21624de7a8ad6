package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.OPERATOR;
import static io.cdioutbox.servers.harness.Stage.SERVER;

import io.cdioutbox.servers.app.dashboard.Shop;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Browser;
import io.cdioutbox.servers.harness.Stage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Writes pictures of each page to {@code target/screenshots}, for the manual. The build does not run it. */
class DashboardScreenshots {
    private static final Map<String, String> PAGES = Map.of(
            "search", "#/search?q=" + Shop.key(113),
            "blocked-lanes", "#/blocked-lanes",
            "waiting", "#/waiting",
            "dead-letters", "#/dead-letters",
            "handlers", "#/handlers");

    @Test
    void takeThem() throws Exception {
        Path directory = Files.createDirectories(Path.of("target/screenshots"));
        var war = DashboardApplication.shop(new Application("pictures")).setWebXML(DashboardApplication.BASIC_LOGIN);
        try (var browser = new Browser();
                var running = Stage.deploy(war)) {
            browser.open(SERVER.uri("/pictures/outbox/"), OPERATOR);
            for (int number = 1; number <= 330; number++) {
                Stage.post("/pictures/orders?number=" + number);
                Thread.sleep(number % 110 == 0 ? 5000 : 20); // Bursts give the chart a shape.
            }
            for (int width : new int[] {1280, 390}) {
                browser.resize(width, width == 390 ? 1500 : 1020);
                browser.go("#/");
                browser.awaitText("main", "Queues");
                browser.saveScreenshot(directory.resolve("overview-" + width + ".png"));
                browser.resize(width, width == 390 ? 1500 : 760);
                for (var page : PAGES.entrySet()) {
                    browser.go(page.getValue());
                    browser.awaitText(".age", "Loaded");
                    browser.saveScreenshot(directory.resolve(page.getKey() + "-" + width + ".png"));
                }
                browser.go(PAGES.get("blocked-lanes"));
                browser.clickOn("a.event");
                browser.awaitText(".drawer", "Root cause");
                browser.saveScreenshot(directory.resolve("event-" + width + ".png"));
            }
        }
    }
}
